#include "server/site_metrics.h"

#include "os/machine.h"
#include "readers/document.h"
#include "report/metric_family.h"
#include "server/fleet/idle_runs.h"
#include "server/remedies/fault_memory.h"
#include "server/remedies/server_journal.h"

namespace inquest {
namespace {

template <typename Enum>
void addCountsByState(MetricFamily family, std::map<std::string, int64_t> counts) {
  for (const std::string_view state : namesOf(Enum()))
    family.add(metricLabel("state", state), static_cast<double>(counts[std::string(state)]));
}

void addFleetMetrics(Site& site, std::string& out) {
  auto counts = site.attempts.countFailures(currentTime() - std::chrono::days(1));
  counts[std::string(nameOf(Cause::kNoEvidence))] += counts[""];
  MetricFamily failures(out, "server_recent_failures", "The attempts that failed in the last day, by cause.");
  for (const auto& [name, count] : counts) {
    if (const auto cause = enumNamed<Cause>(name))
      failures.add(metricLabel("domain", nameOf(domainOf(*cause))) + "," + metricLabel("cause", name),
                   static_cast<double>(count));
  }
  MetricFamily(out, "server_holds", "The nodes and devices that inquest holds out.")
      .add({}, static_cast<double>(countStandingHolds(site)));
  const std::vector<IdleRun> measured = idleRunsOf(site);
  int64_t idle = 0;
  for (const IdleRun& run : measured) idle += run.idleGpus;
  if (!measured.empty())
    MetricFamily(out, "server_idle_gpus", "The GPUs that runs hold and do not use.").add({}, static_cast<double>(idle));
}

void addStoreMetrics(Site& site, std::string& out) {
  const auto gauge = [&](std::string_view name, std::string_view help, auto value) {
    MetricFamily(out, name, help).add({}, static_cast<double>(value));
  };
  const Instant now = currentTime();
  addCountsByState<RunState>({out, "server_runs", "The runs in the store, by state."}, site.store.countRunsByState());
  gauge("server_pods", "The pods that are followed.", site.store.countPresentPods());
  gauge("server_store_bytes", "The size of the records and the runs' files.",
        site.stores.database->bytes() + site.store.bytesOfRuns());
  gauge("server_staged_bytes", "Recordings that wait in the database for the object store.",
        site.stores.parts->stagedBytes());
  gauge("server_judgement_delay_seconds", "How long the run that has waited longest has been due.",
        std::chrono::duration<double>(now - std::min(site.store.earliestDue().value_or(now), now)).count());
  addCountsByState<IncidentState>({out, "server_incidents", "The incidents in the store, by state."},
                                  site.incidents.countByState());
  gauge("server_paused", "Whether all acting is paused.", pausedBy(site).empty() ? 0 : 1);
  addFleetMetrics(site, out);
}

}  // namespace

std::string metricsOfSite(Site& site, const Site* leader) {
  std::string out;
  // The rest must still be there when the records are not.
  site.attempt("records", [&] { addStoreMetrics(site, out); });
  MetricFamily(out, "server_leader", "Whether this replica watches and acts.").add({}, leader == nullptr ? 0 : 1);
  MetricFamily(out, "server_judgements_total", "How often a run was looked at.")
      .add({}, leader == nullptr ? 0 : static_cast<double>(leader->judgements));
  std::map<std::string, bool> states = site.states();
  if (leader != nullptr) states.merge(leader->states());
  MetricFamily parts(out, "server_part_up", "Whether a watch or another part of the server works.");
  for (const auto& [part, works] : states) parts.add(metricLabel("part", part), works ? 1 : 0);
  return out;
}

}  // namespace inquest
