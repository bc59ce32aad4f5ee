#include "server/remedies/faults.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "execute/capacity/capacity.h"
#include "execute/capacity/release_plan.h"
#include "os/machine.h"
#include "readers/document.h"
#include "server/remedies/fault_memory.h"
#include "server/remedies/server_journal.h"
#include "slurm/slurm_client.h"
#include "store/node_store.h"

namespace inquest {
namespace {

std::optional<Incident> latestIncidentOf(Site& site, const Fault& fault) {
  constexpr size_t kMostOfNode = 200;
  for (Incident& incident : site.incidents.list({.node = fault.node, .kind = IncidentKind::kFault}, kMostOfNode)) {
    if (incident.fault && isSameHardware(incident.fault->device, fault.device)) return std::move(incident);
  }
  return std::nullopt;
}

struct PlaceOfFault {
  /// False if the scheduler did not answer.
  bool isKnown = false;
  bool isHeld = false;
  bool isGone = false;
  Json node;
  std::string partition;
};

PlaceOfFault lookAtPlaceOf(const Fault& fault, const Acting& acting) {
  if (fault.scheduler == Scheduler::kSlurm) {
    const auto status = slurmFor(acting.settings).lookUp(fault.node);
    if (!status) return {};
    return {.isKnown = true, .isHeld = status->isOut, .partition = status->pools.empty() ? "" : status->pools.front()};
  }
  auto view = viewOfNode(fault.node, acting);
  if (!view) return {};
  return {true, view->cordon() != nullptr || view->ruleFor(fault.device) != nullptr, !view->isMachineOf(fault),
          std::move(view->node)};
}

/// The hook journals a person's resume, and then each fault that is newer than that.
bool isExcusedOnSlurm(const Fault& fault, const Settings& settings) {
  const NodeStore store(settings, fault.node);
  std::vector<JournalEntry> journal = store.wholeJournal();
  std::erase_if(journal, [](const JournalEntry& entry) { return isOneOf(entry.action, {"notify", "silence"}); });
  return (!journal.empty() && journal.back().action == "acknowledge") ||
         isSilenced(fault, store.silencesWithoutDeadline(), currentTime());
}

bool isAcknowledged(const Fault& fault, std::optional<Instant> until) {
  return until && fault.time.value_or(*until) <= *until;
}

/// Whether the fault is another occurrence than the one that the incident is about.
bool isNewerThan(const Fault& fault, const Incident& latest, std::optional<Instant> holdEnded) {
  const bool isUnderWay = latest.state == IncidentState::kOpen || latest.state == IncidentState::kProposed ||
                          latest.state == IncidentState::kWaiting || latest.state == IncidentState::kActing;
  return holdEnded > latest.opened || (!isUnderWay && fault.time > latest.opened + std::chrono::hours(1));
}

Plan planForRelease(const Incident& incident, const Fault& fault, const Acting& acting) {
  auto plan = planRelease(fault.node, {.device = identityOf(fault.device)}, acting);
  if (!plan) return {incident.target, {}, plan.error().message};
  // A hold that was made since, or by force, is not the one whose time had come.
  std::erase_if(plan->steps, [&](const PlannedStep& planned) {
    return instantAt(planned.step.data, "since") > incident.opened ||
           textAt(planned.step.data, "was_forced") == "true" ||
           (!fault.device.known() && planned.step.kind != StepKind::kUncordon);
  });
  if (plan->steps.empty()) plan->changes.clear();
  if (plan->summary.empty())
    plan->summary = plan->steps.empty() && plan->refusal.empty() ? "That hold has ended." : incident.title + ".";
  return std::move(*plan);
}

}  // namespace

Incident incidentOfCapacity(IncidentKind kind, const Fault& fault, const std::string& occurrence) {
  constexpr size_t kDigits = 20;
  const std::string device = identityOf(fault.device);
  const std::string place = device.empty() ? fault.node : fmt::format("{} on {}", device, fault.node);
  return {
      .id = fmt::format("{}-{}", nameOf(kind), sha256Of(place + "/" + occurrence).substr(0, kDigits)),
      .kind = kind,
      .scheduler = fault.scheduler,
      .opened = currentTime(),
      .cause = fault.cause,
      .title = fmt::format("{}: {}", place, kind == IncidentKind::kRelease ? "its check passes again" : fault.summary),
      .target = "node/" + fault.node,
      .node = fault.node,
      .device = device,
      .fault = fault};
}

void noteFault(Site& site, const Fault& fault) {
  if (fault.scheduler == Scheduler::kSlurm ? isExcusedOnSlurm(fault, site.settings) : !site.cluster) return;
  ServerJournal journal(site);
  // In this order, an incident that has made its hold is never seen without it.
  const std::optional<Incident> latest = latestIncidentOf(site, fault);
  const PlaceOfFault place = lookAtPlaceOf(fault, journal.acting());
  if (place.isHeld || place.isGone) return;
  const auto holdEnded = acknowledgedUntil(fault, endedHoldsOf(site, fault.node, place.node));
  const bool wasHeld =
      latest && !latest->plan.steps.empty() && latest->plan.steps.front().outcome.result == StepResult::kDone;
  if (wasHeld && place.isKnown && holdEnded < latest->opened) {
    const bool wasOfNode = latest->plan.steps.front().step.kind != StepKind::kTaintDevice;
    noteEndOfHold(site, fault.node, place.node, {fault.device, wasOfNode, latest->opened, currentTime()});
    return;
  }
  if (isAcknowledged(fault, holdEnded) || (latest && !isNewerThan(fault, *latest, holdEnded))) return;
  Incident incident = incidentOfCapacity(IncidentKind::kFault, fault, latest ? latest->id : "");
  incident.run = fault.run;
  incident.revision = fault.revision;
  incident.space = place.partition;
  site.incidents.open(incident);
}

void noteFaultOfRun(Site& site, const RunRecord& run) {
  const Json& verdict = valueAt(run.summary, "verdict");
  Report report;
  report.run.uid = run.id;
  report.run.scheduler = enumNamed<Scheduler>(textAt(run.summary, "run.scheduler"));
  report.run.end = instantAt(run.summary, "run.end");
  report.verdict.cause = enumNamed<Cause>(textAt(verdict, "cause")).value_or(Cause::kHealthy);
  report.verdict.node = textAt(verdict, "node");
  report.verdict.revision = run.revision;
  if (report.run.scheduler == Scheduler::kSlurm) {
    ServerJournal journal(site);
    if (const auto fault = provenFaultOf(report, {}, journal.acting())) noteFault(site, *fault);
    return;
  }
  const auto bundle = site.filesOf(run.id).readLatestBundle(BundleOrigin::kOwnStore).value_or(std::nullopt);
  for (Fault& fault : bundle ? provenFaultsIn(report, *bundle, site.prover()) : std::vector<Fault>()) {
    // What may clear by itself counts only if it is what stopped the run.
    if (canClearByItself(fault) && (fault.cause != report.verdict.cause || fault.node != report.verdict.node)) continue;
    if (const auto sighted = firstSightingOf(site, "slices", fault)) fault.time = sighted;
    noteFault(site, fault);
  }
}

Plan planForCapacity(Site& site, const Incident& incident, const Acting& acting) {
  if (!incident.fault) return {incident.target, "It names no fault."};
  const Fault& fault = *incident.fault;
  if (incident.kind == IncidentKind::kRelease) return planForRelease(incident, fault, acting);
  const PolicySettings& policy = site.settings.policy;
  const PlaceOfFault place = lookAtPlaceOf(fault, acting);
  if (place.isGone) return {incident.target, fault.node + " has left the cluster."};
  if (acknowledgedUntil(fault, endedHoldsOf(site, fault.node, place.node)) > incident.opened)
    return {incident.target, "It has been held out and put back since."};
  if (fault.scheduler == Scheduler::kSlurm && isExcusedOnSlurm(fault, site.settings))
    return {incident.target, {}, fault.node + " is silenced, or a person has resumed it"};
  if (place.isHeld && !policy.evict && !policy.repair) return {incident.target, "It is held out already."};
  return planExclusion(fault, {policy.evict, policy.repair}, acting);
}

}  // namespace inquest
