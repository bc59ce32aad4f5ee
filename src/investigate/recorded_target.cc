#include <fmt/format.h>

#include "api/server_client.h"
#include "base/text.h"
#include "investigate/investigator.h"
#include "investigate/live_targets.h"
#include "investigate/past/own_past.h"
#include "investigate/recording/recorded_run.h"
#include "investigate/server_access.h"
#include "kubernetes/api_client.h"
#include "readers/document.h"
#include "store/files/run_files.h"

namespace inquest {
namespace {

Query queryFor(const std::string& target, const Settings& settings) {
  const std::string kind = lowerCased(target.substr(0, target.find('/')));
  const std::string name = target.substr(kind.size() + 1);
  if (kind == "run") return {{"name", name}, {"namespace", settings.kubernetes.space}};
  if (kind == "slurm") return {{"name", name}, {"scheduler", "slurm"}};
  const std::string space =
      loadClusterAccess(settings.kubernetes).value_or(ClusterAccess{.space = settings.kubernetes.space}).space;
  if (isOneOf(kind, {"pod", "pods", "po"})) return {{"pod", name}, {"namespace", space}};
  return {{"name", name}, {"kind", kind.substr(0, kind.find('.'))}, {"namespace", space}};
}

struct FetchedRecord {
  std::optional<Bundle> bundle;
  /// Null without a server.
  Json run;
};

Result<FetchedRecord> fetchRecord(const std::string& target, const Settings& settings) {
  const std::string name = target.substr(target.find('/') + 1);
  if (settings.server.url.empty()) {
    const std::string folder = serverFolder(settings.stateDir);
    FolderBlobs blobs(folder);
    const auto latest = RunFiles(blobs, name).latestBundle();
    if (!latest) return FetchedRecord();
    return readBundle(folder + "/" + latest->name, BundleOrigin::kOwnStore).map([](auto bundle) {
      return FetchedRecord{std::move(bundle)};
    });
  }
  const ServerClient server = serverFor(settings);
  auto run = target.starts_with("run/") ? server.run(name) : Json();
  if (run && run->is_null())
    run = server.listRuns(queryFor(target, settings), 1).map([](const JsonArray& runs) {
      return runs.empty() ? Json() : runs.front();
    });
  if (!run) return tl::unexpected(run.error());
  const std::string id = textAt(*run, "id");
  return (id.empty() ? std::nullopt : server.bundleOf(id))
      .and_then([&](std::optional<std::string> bytes) {
        return bytes ? unpackBundle(std::make_unique<MemoryStream>(std::move(*bytes)), target, BundleOrigin::kOwnStore)
                     : std::nullopt;
      })
      // Asking for the bundle may have revised it.
      .map([&](auto bundle) {
        return FetchedRecord{std::move(bundle), id.empty() ? Json() : server.run(id).value_or(*run)};
      });
}

Result<std::optional<Investigation>> investigateOwnRecording(const Request& request, const Recording& recording,
                                                             const Error& ofServer) {
  if (request.attempt && (*request.attempt < 0 || *request.attempt > recording.lastAttempt()))
    return failure(fmt::format("run {} has no attempt {}; its latest is {}", recording.id, *request.attempt,
                               recording.lastAttempt()));
  return Investigator::make(request).map([&](const auto& investigator) {
    Investigation found = judgeRecording(*investigator, recording, request.attempt);
    if (!request.anonymizes) addOwnPrecedents(found, recording, request.settings);
    if (!ofServer.message.empty()) found.gaps.push_back({"What the server recorded", ofServer.message, {}});
    return found;
  });
}

}  // namespace

Result<std::optional<Investigation>> investigateRecord(const Request& request) {
  const std::string& target = request.targets.front();
  const Recording own = target.starts_with("run/")
                            ? findLocalRecording(request.settings, target.substr(target.find('/') + 1))
                            : Recording();
  // A server knows more, since it has the other machines' parts and the scheduler's records.
  const bool isOwnEnough = !own.parts.empty() && (request.settings.server.url.empty() || request.attempt);
  auto record =
      isOwnEnough ? FetchedRecord() : fetchRecord(own.parts.empty() ? target : "run/" + own.id, request.settings);
  if (!own.parts.empty() && (!record || !record->bundle))
    return investigateOwnRecording(request, own, record ? Error() : record.error());
  if (!record) return tl::unexpected(record.error());
  if (!record->bundle) return std::nullopt;
  if (request.attempt) return failure("--attempt needs the run's recording on this machine");
  return Investigator::make(request, std::move(record->bundle)).map([&](const auto& investigator) {
    Investigation found = investigator->ofStoredBundle(/*hasOwnRules=*/false);
    if (const auto revision = integerAt(record->run, "verdict.revision")) {
      Report& report = found.reports.front();
      report.run.uid = textAt(record->run, "id");
      report.verdict.revision = static_cast<int>(std::clamp<int64_t>(*revision, 1, INT32_MAX));
      report.verdict.isFinal = textAt(record->run, "verdict.final") == "true";
    }
    return found;
  });
}

}  // namespace inquest
