#include <fmt/format.h>

#include "api/server_client.h"
#include "base/text.h"
#include "investigate/investigator.h"
#include "investigate/live_targets.h"
#include "kubernetes/api_client.h"
#include "readers/document.h"
#include "store/run_folder.h"

namespace inquest {
namespace {

/// Without a token of the server's own, a person is who Kubernetes says. That token opens the cluster too, so it is
/// never sent in the clear to another machine.
ServerClient serverFor(const Settings& settings) {
  ServiceSettings server = settings.server;
  const auto url = parseUrl(server.url);
  const bool hasToken = !server.token.empty() || !server.tokenFile.empty() || !server.tokenCommand.empty();
  if (url && !hasToken && !url->query.contains("token") && (url->scheme == "https" || url->isLoopback())) {
    const auto credential =
        ApiClient::connect(settings.kubernetes).and_then([](const auto& api) { return api->credential(); });
    constexpr std::string_view kBearer = "Bearer ";
    if (credential && credential->authorization.starts_with(kBearer))
      server.token = credential->authorization.substr(kBearer.size());
  }
  return {std::move(server), settings.path};
}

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
  if (settings.server.url.empty())
    return readBundle(RunFolder(settings.stateDir, name).latestBundle()).map([](auto bundle) {
      return FetchedRecord{std::move(bundle)};
    });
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
        return bytes ? unpackBundle(std::make_unique<MemoryStream>(std::move(*bytes)), target) : std::nullopt;
      })
      // Asking for the bundle may have revised it.
      .map([&](auto bundle) {
        return FetchedRecord{std::move(bundle), id.empty() ? Json() : server.run(id).value_or(*run)};
      });
}

}  // namespace

Result<std::optional<Investigation>> investigateRecord(const Request& request) {
  auto record = fetchRecord(request.targets.front(), request.settings);
  if (!record) return tl::unexpected(record.error());
  if (!record->bundle) return std::nullopt;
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

Result<JsonArray> listRecordedRuns(const RunFilter& filter, const Settings& settings, Instant now) {
  return serverFor(settings).listRuns(
      {{"user", filter.user}, {"namespace", settings.kubernetes.space}, {"since", formatRfc3339(now - filter.since)}},
      filter.limit);
}

}  // namespace inquest
