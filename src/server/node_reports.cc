#include "server/node_reports.h"

#include <fmt/format.h>

#include "bundle/format.h"
#include "health/job_share.h"
#include "health/node_checker.h"
#include "os/machine.h"
#include "readers/document.h"
#include "store/outbox.h"
#include "store/state_json.h"

namespace inquest {
namespace {

std::string keyOfReport(const std::string& node, const std::string& id) {
  return fmt::format("{}{}.json", kReportsFolder, sha256Of(node + "/" + id));
}

Json readReport(const Site& site, const StoredObject& stored) {
  return parseJson(site.stores.blobs->get(keyOfReport(stored.uid, stored.variant)).value_or(""));
}

std::vector<BundledFile> asEvidence(NodeFiles files, const std::string& node) {
  std::vector<BundledFile> evidence;
  evidence.reserve(files.files.size());
  for (CollectedFile& file : files.files)
    evidence.push_back({.source = fmt::format("nodes/{}/agent/{}", node, urlEncoded(file.source)),
                        .text = std::move(file.text),
                        .author = "node",
                        .isCollected = true});
  return evidence;
}

/// Names get reused, and a machine that registers again gets a new UID.
bool isOfMachine(const Json& look, const Json& machine) {
  for (const auto& [own, its] : {std::pair("provider_id", "spec.providerID"), std::pair("node_uid", "metadata.uid")}) {
    if (!textAt(look, own).empty() && !textAt(machine, its).empty()) return textAt(look, own) == textAt(machine, its);
  }
  return true;
}

void stirSlurmRuns(Site& site, const std::string& node, const std::string& job, Instant time) {
  constexpr size_t kMostRuns = 1000;
  for (const RunRecord& run :
       site.store.runs({.scheduler = "slurm", .since = time - std::chrono::minutes(6), .node = node}, kMostRuns)) {
    const bool isOnNode = std::ranges::count(textsAt(run.root, "nodes"), node) > 0;
    if (run.revision > 0 && isOnNode && (job.empty() || job == textAt(run.root, "raw_id")))
      site.store.stir(run.id, currentTime() + Site::kLull, /*isTrouble=*/false);
  }
}

}  // namespace

Result<void> storeNodeReport(Site& site, const std::string& node, const std::string& id, const Json& report) {
  if (textAt(report, "schema") != kNodeReportSchema)
    return failure(fmt::format("the body is not JSON with the schema {}", kNodeReportSchema));
  const Json& allocation = valueAt(report, "allocation");
  const auto look = nodeFilesOf(valueAt(report, "look"));
  if (look ? !snapshotIn(*look).is_object() : textAt(allocation, "uid").empty())
    return failure("it has neither a look that starts with a snapshot, nor an allocation with a pod's uid");
  if (look) site.stores.blobs->put(keyOfReport(node, id), packJson(report));
  const auto record = [&] {
    if (!look) {
      site.store.putObject({"Allocation", textAt(allocation, "uid"), node, {}, currentTime(), allocation});
      site.stirNode(node, instantAt(report, "time").value_or(currentTime()), /*isFault=*/false);
      return;
    }
    const std::string job = textAt(report, "job");
    const bool hasFault = textAt(report, "has_fault") == "true";
    site.store.putObject({"Look", job.empty() ? "node/" + node : "job/" + job, node, id, look->time,
                          JsonObject{{"node_uid", textAt(report, "node_uid")},
                                     {"provider_id", textAt(report, "provider_id")},
                                     {"boot", textAt(snapshotIn(*look), "boot")},
                                     {"has_fault", hasFault}}});
    if (const Json& state = valueAt(report, "state"); state.is_object())
      site.store.putObject({"NodeState", "node/" + node, node, id, look->time, state});
    site.stirNode(node, look->time, hasFault);
    if (hasFault || !job.empty()) stirSlurmRuns(site, node, job, look->time);
  };
  site.store.transact(record, /*isDurable=*/true);
  return {};
}

std::vector<BundledFile> agentsLookAt(Site& site, const std::string& node, const Json& machine, Instant start,
                                      Instant moment) {
  const Instant until = moment + std::chrono::minutes(5);
  const std::vector<StoredObject> looks =
      site.store.revisionsBetween("Look", "node/" + node, std::min(start, moment), until);
  const StoredObject* chosen = nullptr;
  const auto showsFault = [](const StoredObject* look) {
    return look != nullptr && textAt(look->object, "has_fault") == "true";
  };
  for (const StoredObject& look : looks) {
    if (!isOfMachine(look.object, machine) || look.seen > until) continue;
    // After the failure, a repair must not hide the fault, nor put a later one in its place.
    if (look.seen > moment && showsFault(chosen) &&
        (!showsFault(&look) || textAt(look.object, "boot") != textAt(chosen->object, "boot")))
      break;
    chosen = &look;
  }
  // An agent reports only changes, and that it has been silent may mean that it was down.
  if (chosen == nullptr || (!showsFault(chosen) && chosen->seen < moment - std::chrono::seconds(5))) return {};
  const Json report = readReport(site, *chosen);
  const auto look = nodeFilesOf(valueAt(report, "look"));
  if (!look) return {};
  return asEvidence(shareOf(*look, itemsAt(report, "kernel_faults"), {{"start", formatRfc3339(start)}}), node);
}

std::optional<NodeFiles> newLookAt(Site& site, const std::string& node, const Json& machine, Instant after) {
  const std::vector<StoredObject> looks = site.store.latestObjects("Look", "node/" + node, 1);
  if (looks.empty() || looks.back().seen <= after || machine.is_null() || !isOfMachine(looks.back().object, machine))
    return std::nullopt;
  return nodeFilesOf(valueAt(readReport(site, looks.back()), "look"));
}

std::vector<BundledFile> hooksShareOf(Site& site, const std::string& job, const std::string& node, Instant start,
                                      Instant end) {
  std::optional<NodeFiles> share;
  for (const StoredObject& stored : site.store.objects("Look", "job/" + job)) {
    if (stored.uid == node && stored.seen >= start && stored.seen < end + std::chrono::minutes(5) && !share)
      share = nodeFilesOf(valueAt(readReport(site, stored), "look"));
  }
  return share ? asEvidence(std::move(*share), node) : std::vector<BundledFile>();
}

}  // namespace inquest
