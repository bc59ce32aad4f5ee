#include "server/remedies/follow_ups.h"

#include "base/text.h"
#include "execute/retry/resubmitter.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "remedy/attempt_facts.h"
#include "remedy/recovery.h"
#include "server/remedies/run_incidents.h"

namespace inquest {
namespace {

std::string runOfTarget(Site& site, const Incident& incident, const std::string& target) {
  const std::string kind = target.substr(0, target.find('/'));
  if (kind == target || kind == "polyaxon") return {};
  const std::string name = target.substr(kind.size() + 1);
  const auto runs = site.store.runs(kind == "slurm" ? RunQuery{.name = name, .scheduler = "slurm"}
                                                    : RunQuery{.name = kind == "pod" ? "" : name,
                                                               .kind = kind == "pod" ? "" : kind,
                                                               .space = incident.space,
                                                               .pod = kind == "pod" ? name : ""},
                                    1);
  return runs.empty() ? "" : runs.front().id;
}

std::string findFollowUp(Site& site, const Incident& incident) {
  const auto run = site.store.run(incident.run);
  if (!run) return {};
  const bool wasResubmitted = incident.state == IncidentState::kDone || incident.state == IncidentState::kClosed;
  if (std::string copy = wasResubmitted ? runOfTarget(site, incident, incident.plan.followUp) : ""; !copy.empty())
    return copy;
  if (!incident.attempt || incident.state == IncidentState::kActing) return {};
  // A controller's replacement, or a requeue.
  if (isLaterAttempt(factsOfReport(run->summary), *incident.attempt)) return run->id;
  return site.store.nextRunOfSameWork(*run, incident.attempt->end.value_or(incident.opened));
}

/// A copy that could not be scheduled has handed its work on.
std::string lastOfLadder(Site& site, std::string run) {
  constexpr int kMostRungs = 4;
  for (int rung = 0; rung < kMostRungs; ++rung) {
    const auto waits = site.incidents.list({.run = run, .kind = IncidentKind::kWait, .state = IncidentState::kDone}, 1);
    if (waits.empty() || waits.front().followUpRun.empty()) break;
    run = waits.front().followUpRun;
  }
  return run;
}

}  // namespace

bool lookForRecovery(Site& site, Incident& incident) {
  const bool isWait = incident.kind == IncidentKind::kWait;
  if (isWait ? incident.state != IncidentState::kDone : !incident.attempt) return false;
  if (incident.recovery && incident.recovery->isFinal) return false;
  const bool isOver = currentTime() - incident.opened > site.settings.retry.verifyFor;
  if (incident.followUpRun.empty()) incident.followUpRun = findFollowUp(site, incident);
  if (incident.followUpRun.empty()) return !isOver;
  if (!incident.attempt) return false;
  if (incident.followUpRun != incident.run) incident.followUpRun = lastOfLadder(site, incident.followUpRun);
  site.refresh(incident.followUpRun);
  const Json report = storedReportOf(site, incident.followUpRun);
  AttemptFacts followUp = factsOfReport(report);
  if (report.is_null() || (incident.followUpRun == incident.run && !isLaterAttempt(followUp, *incident.attempt)))
    followUp = {.state = RunState::kPending};
  const bool isSettled = site.store.run(incident.followUpRun).value_or(RunRecord()).isFinal;
  Recovery& recovery = incident.recovery.emplace(judgeRecovery(*incident.attempt, followUp));
  recovery.failed = incident.target;
  recovery.followUp = "run/" + incident.followUpRun;
  // A failure that nothing explains yet may turn out to be another device's.
  const bool mayBeRevised = followUp.state == RunState::kFailed && domainOf(followUp.cause) == Domain::kUndetermined &&
                            recovery.outcome != RecoveryOutcome::kRecovered && !isSettled;
  recovery.isFinal = (recovery.isFinal && !mayBeRevised) || isOver;
  if (recovery.isFinal && incident.plan.applied && incident.plan.target.starts_with("polyaxon/")) {
    if (const auto attached = attachRecoveryToPolyaxon(incident.plan.target, recovery, site.settings); !attached)
      say("a recovery is not attached to its run: " + attached.error().message);
  }
  return !recovery.isFinal;
}

}  // namespace inquest
