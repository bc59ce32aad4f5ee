#include "execute/polyaxon/attachments.h"

#include <sys/mman.h>

#include <fmt/format.h>

#include "base/text.h"
#include "execute/retry/resubmitter.h"
#include "investigate/rendering.h"
#include "kubernetes/object_facts.h"
#include "os/descriptor.h"
#include "os/small_files.h"
#include "polyaxon/polyaxon_client.h"
#include "redact/redact.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

/// In meta_info: the outputs as inquest last wrote them.
constexpr std::string_view kWrittenOutputs = "inquest_outputs";

/// An output is inquest's only if it still has the value that inquest gave it. A fact that is no longer known is
/// cleared, so that it is not taken for the new verdict's.
Result<void> writeOutputs(const PolyaxonClient& client, const PolyaxonRun& run, const JsonObject& facts) {
  const Json& before = valueAt(valueAt(valueAt(run.record, "meta_info"), kWrittenOutputs), "values");
  JsonObject written = before.is_object() ? before.get_object() : JsonObject();
  JsonObject outputs;
  for (const auto& fact : facts) {
    const std::string key = "inquest_" + std::string(fact.key());
    const Json& present = valueAt(run.record, "outputs." + key);
    if (present != fact.value() && (present.is_null() || present == valueAt(before, key)))
      written[key] = outputs[key] = fact.value();
  }
  if (outputs.empty()) return {};
  const JsonObject record{{"schema", "inquest.polyaxon_outputs/v1"}, {"values", std::move(written)}};
  return client.merge(run.name, outputs, {{kWrittenOutputs, record}});
}

Result<PolyaxonRun> claimedRun(const PolyaxonClient& client, const PolyaxonClaim& claim) {
  auto run = parsePolyaxonTarget(claim.target).and_then([&](const PolyaxonName& name) { return client.run(name); });
  if (!run || !claim.podSpace) return run;
  return checkPodsPlace(*run, *claim.podSpace).map([&] { return std::move(*run); });
}

/// The verdict's device, else the run's only one.
const Json& deviceToName(const Json& report) {
  const auto places = itemsAt(report, "allocation");
  const bool hasOne = places.size() == 1 && itemsAt(places.front(), "devices").size() == 1;
  const Json& blamed = valueAt(report, "verdict.device");
  return blamed.is_null() && hasOne ? itemsAt(places.front(), "devices").front() : blamed;
}

JsonObject outputsOfReport(const Json& report, const std::string& file) {
  const Json& device = deviceToName(report);
  const Json& dra = valueAt(device, "dra");
  const bool hasFailed = textAt(report, "verdict.cause") != "healthy";
  std::string node = textAt(report, "verdict.node");
  if (const auto places = itemsAt(report, "allocation"); node.empty() && places.size() == 1)
    node = textAt(places.front(), "node");
  std::string time = textAt(report, "verdict.time");
  if (time.empty()) time = textAt(report, "run.end");
  return {{"domain", valueAt(report, "verdict.domain")},
          {"cause", valueAt(report, "verdict.cause")},
          {"confidence", valueAt(report, "verdict.confidence")},
          {"node", orNull(node)},
          {"device_uuid", valueAt(device, "uuid")},
          {"device_pci", valueAt(device, "pci")},
          {"device_model", valueAt(device, "model")},
          {"device_dra", dra.is_null() ? Json()
                                       : Json(fmt::format("{}/{}/{}", textAt(dra, "driver"), textAt(dra, "pool"),
                                                          textAt(dra, "device")))},
          {"driver_version", valueAt(device, "driver_version")},
          {"model_revision", valueAt(report, "run.model_revision")},
          {"failure_time", hasFailed ? orNull(time) : Json()},
          {"bundle", "outputs/inquest/" + file}};
}

/// By the attempt's start, so that a revision replaces its bundle and another attempt does not.
std::string bundleNameOf(const Json& report) {
  const auto start = instantAt(report, "run.start");
  std::string stamp = start ? formatDate(*start) + "T" + formatClock(*start) + "Z" : "unstarted";
  std::erase_if(stamp, [](char c) { return !isAlnum(c); });
  return fmt::format("bundle-{}.tar.gz", stamp);
}

std::optional<PolyaxonClaim> claimOfPods(const Bundle& bundle) {
  const auto file = std::ranges::find(bundle.artifacts, "pods.json", &BundledFile::source);
  const Json pods = file == bundle.artifacts.end() ? Json() : parseJson(file->text);
  std::optional<PolyaxonClaim> claim;
  for (const Json& pod : itemsAt(pods, "items")) {
    const std::string target = polyaxonTargetOf(pod);
    if (target.empty() || (claim && claim->target != target)) return std::nullopt;
    claim = {target, objectSpace(pod)};
  }
  return claim;
}

Result<std::string> bytesOfBundle(const Bundle& bundle) {
  const Descriptor file(memfd_create("inquest-bundle", MFD_CLOEXEC));
  return writeBundleTo(file.get(), bundle).and_then([&] {
    return readRegularFile(fmt::format("/proc/self/fd/{}", file.get()), kLargestBundle);
  });
}

}  // namespace

std::string polyaxonTargetOf(const Json& object) {
  const auto name = polyaxonNameOf(object);
  return name ? name->target() : "";
}

Result<void> attachToPolyaxon(const PolyaxonClaim& run, const Json& report, std::string_view bundle,
                              const Settings& settings) {
  const PolyaxonClient client(settings);
  const std::string file = bundleNameOf(report);
  return claimedRun(client, run).and_then([&](const PolyaxonRun& found) {
    return client.addArtifact(found, file, bundle).and_then([&] {
      return writeOutputs(client, found, outputsOfReport(report, file));
    });
  });
}

Result<std::string> attachInvestigation(const std::string& target, Investigation& found, const Settings& settings) {
  const Bundle& bundle = completeBundle(found);
  const auto claim = parsePolyaxonTarget(target) ? PolyaxonClaim{target} : claimOfPods(bundle);
  if (!claim) return failure("these are not the pods of one run of Polyaxon");
  return bytesOfBundle(bundle)
      .and_then([&](const std::string& bytes) {
        return attachToPolyaxon(*claim, parseJson(bundle.reportJson), bytes, settings);
      })
      .map([&] { return claim->target; });
}

Result<void> attachRecoveryToPolyaxon(const std::string& target, const Recovery& recovery, const Settings& settings) {
  const PolyaxonClient client(settings);
  const auto joined = [](const std::vector<std::string>& names) {
    return orNull(shortened(fmt::to_string(fmt::join(names, ",")), 1000));
  };
  const JsonObject facts{
      {"recovery", nameOf(recovery.outcome)},
      {"recovery_follow_up", orNull(recovery.followUp)},
      {"recovery_nodes", joined(recovery.nodes)},
      {"recovery_devices", joined(recovery.devices)},
      {"recovery_seconds_lost", recovery.timeLost ? Json(*recovery.timeLost / std::chrono::seconds(1)) : Json()}};
  return claimedRun(client, {target}).and_then([&](const PolyaxonRun& run) {
    return client.addArtifact(run, "recovery.json", redactSecrets(formatJson(recoveryAsJson(recovery)))).and_then([&] {
      return writeOutputs(client, run, facts);
    });
  });
}

}  // namespace inquest
