#include "server/revision.h"

#include "base/text.h"
#include "investigate/rendering.h"
#include "os/machine.h"
#include "readers/document.h"
#include "report/json_report.h"
#include "server/fleet/past_attempts.h"

namespace inquest {
namespace {

bool isFromOutside(const std::string& source) {
  return source.starts_with("nodes/") || source == "prometheus.json" || source == kLookFile;
}

Json summaryOf(const Report& report) {
  const Json whole = reportAsJson(report);
  return JsonObject{{"run", whole.at("run")},
                    {"verdict", whole.at("verdict")},
                    {"device_health", whole.at("device_health")},
                    {"slowdowns", report.slowdowns.size()},
                    {"judged", formatRfc3339(currentTime())},
                    {"source", report.verdict.at.source}};
}

}  // namespace

std::optional<int> revisionFor(const RunRecord& run, const Report& report) {
  const Verdict& verdict = report.verdict;
  if (run.revision == 0) return verdict.cause == Cause::kHealthy ? 0 : 1;
  const Json summary = summaryOf(report);
  const bool saysTheSame =
      std::ranges::all_of(std::array{"verdict.cause", "verdict.confidence", "verdict.rule", "verdict.node",
                                     "verdict.device.uuid", "device_health"},
                          [&](std::string_view path) { return valueAt(summary, path) == valueAt(run.summary, path); });
  // A requeue erases an attempt's output, so its bundle must not be written over.
  const bool isRequeued = run.scheduler == Scheduler::kSlurm && integerAt(summary, "run.attempt").value_or(0) !=
                                                                    integerAt(run.summary, "run.attempt").value_or(0);
  if (isRequeued) return run.revision + 1;
  if (saysTheSame) return run.revision;
  const bool lostItsSource = isFromOutside(textAt(run.summary, "source")) && !isFromOutside(verdict.at.source) &&
                             verdict.confidence != Confidence::kConfirmed;
  const bool lostItsCause = domainOf(verdict.cause) >= Domain::kUndetermined &&
                            !isOneOf(textAt(run.summary, "verdict.domain"), {"undetermined", "none"});
  const bool isSameEnd =
      run.ended && report.run.state != RunState::kSucceeded && report.run.state != RunState::kRunning;
  return isSameEnd && (lostItsSource || lostItsCause) ? std::nullopt : std::optional(run.revision + 1);
}

void saveRevision(Site& site, RunRecord& run, Investigation found, int revision) {
  if (site.isStopping) throw StoreError("the server is stopping");
  addPrecedentsOf(site, run, found);
  Report& report = found.reports.front();
  report.run.uid = run.id;
  report.verdict.revision = std::max(revision, 1);
  report.verdict.isFinal = run.isFinal;
  const Bundle& bundle = completeBundle(found);
  const std::string packed = orThrow(packBundle(bundle));
  site.checkLead();
  site.stores.blobs->put(site.filesOf(run.id).bundle(report.verdict.revision), packed);
  site.stores.blobs->put(site.filesOf(run.id).report(), bundle.reportJson);
  site.store.transact([&] {
    for (const Allocation& place : report.allocation) {
      site.store.addPlace(run.id, place.node, {});
      for (const Device& device : place.devices) site.store.addPlace(run.id, place.node, device.uuid);
    }
    site.store.addPlace(run.id, report.verdict.node, report.verdict.device.uuid);
  });
  run.revision = revision;
  run.summary = summaryOf(report);
}

std::optional<Instant> scheduleRun(const Site& site, RunRecord& run, bool hasEnded, Instant now) {
  run.ended = hasEnded ? std::optional(run.ended.value_or(now)) : std::nullopt;
  run.isFinal = run.ended && now >= *run.ended + site.settings.serve.settle;
  if (!run.ended) return site.nextGlance(now);
  return run.isFinal ? std::nullopt : std::optional(*run.ended + site.settings.serve.settle);
}

Json verdictOfRecord(const RunRecord& run) {
  Json verdict = valueAt(run.summary, "verdict");
  if (JsonObject* fields = verdict.if_object()) (*fields)["final"] = run.isFinal;
  return verdict;
}

}  // namespace inquest
