#include "server/remedies/remediator.h"

#include <fmt/format.h>

#include "base/text.h"
#include "execute/retry/verify.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "remedy/policy.h"
#include "server/remedies/faults.h"
#include "server/remedies/follow_ups.h"
#include "server/remedies/incident_view.h"
#include "server/remedies/run_incidents.h"
#include "server/remedies/server_journal.h"

namespace inquest {
namespace {

bool isOfRun(const Incident& incident) {
  return incident.kind == IncidentKind::kFailure || incident.kind == IncidentKind::kWait;
}

bool awaitsDecision(IncidentState state) {
  return state == IncidentState::kOpen || state == IncidentState::kWaiting || state == IncidentState::kProposed;
}

void settleIn(Incident& incident, IncidentState state, std::string why) {
  incident.state = state;
  incident.why = std::move(why);
}

Acting actingFor(const Incident& incident, ServerJournal& journal) {
  Acting acting = journal.acting();
  acting.approver = incident.approver;
  acting.incident = incident.id;
  return acting;
}

/// What the policy leaves to a person, or to nobody. False if the server may go ahead.
bool holdsBack(Incident& incident, PolicyMode mode) {
  if (mode == PolicyMode::kObserve) {
    settleIn(incident, IncidentState::kObserved, "the policy is to observe");
  } else if (mode == PolicyMode::kPropose && incident.approver.empty()) {
    settleIn(incident, IncidentState::kProposed, "it needs a person's approval");
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string Remediator::hourlyLimitAgainst(const Incident& incident) {
  std::set<std::string> retried;
  for (const JournalEntry& entry : ServerJournal(site_).since(currentTime() - std::chrono::hours(1))) {
    if (entry.result == StepResult::kStarted) retried.insert(entry.incident);
  }
  const auto count = std::ranges::count_if(retried, [&](const std::string& id) {
    const auto other = site_.incidents.find(id);
    return other && isOfRun(*other) && other->user == incident.user &&
           (incident.scheduler == Scheduler::kSlurm || other->space == incident.space);
  });
  if (count < site_.settings.limits.retriesPerHour) return {};
  return fmt::format("inquest has resubmitted {} of {} in the last hour (limits.retries_per_hour)",
                     counted(static_cast<size_t>(count), "run"),
                     incident.scheduler == Scheduler::kSlurm ? incident.user : incident.space);
}

void Remediator::decide(Incident& incident) {
  ServerJournal journal(site_);
  const Acting acting = actingFor(incident, journal);
  const std::string approved = digestOf(incident.plan);
  RetryPlan planned =
      isOfRun(incident) ? planForRun(site_, incident, acting) : RetryPlan{planForCapacity(site_, incident, acting)};
  if (planned.isEarly) {
    const bool isGivenUp =
        incident.kind != IncidentKind::kWait && currentTime() - incident.opened > site_.settings.retry.verifyFor;
    settleIn(incident, isGivenUp ? IncidentState::kClosed : IncidentState::kWaiting, planned.plan.refusal);
    return;
  }
  Plan& plan = incident.plan = std::move(planned.plan);
  if (digestOf(plan) != approved) incident.approver.clear();
  if (plan.steps.empty()) {
    settleIn(incident, plan.refusal.empty() ? IncidentState::kClosed : IncidentState::kRefused,
             plan.refusal.empty() ? plan.summary : plan.refusal);
    return;
  }
  const PolicyMode mode = modeFor(incident, site_.settings.policy);
  // A server that only observes has no right to a dry run, and one that acts makes it before each step.
  if (mode == PolicyMode::kPropose) previewPlan(plan, acting);
  const StepOutcome standing = standingOf(plan);
  if (standing.result == StepResult::kDone) {
    settleIn(incident, IncidentState::kClosed, "it has been done already");
    return;
  }
  if (standing.result == StepResult::kRefused) {
    settleIn(incident, IncidentState::kRefused, standing.detail);
    return;
  }
  if (holdsBack(incident, mode)) return;
  if (const std::string who = pausedBy(site_); !who.empty()) {
    settleIn(incident, IncidentState::kWaiting, who + " has paused all acting");
    return;
  }
  const std::string limit = isOfRun(incident) && incident.approver.empty() ? hourlyLimitAgainst(incident) : "";
  settleIn(incident, limit.empty() ? IncidentState::kActing : IncidentState::kRefused, limit);
}

void Remediator::act(Incident& incident) {
  if (const std::string who = pausedBy(site_); !who.empty()) {
    incident.why = who + " has paused all acting";
    return;
  }
  ServerJournal journal(site_);
  applyPlan(incident.plan, actingFor(incident, journal));
  const StepOutcome standing = standingOf(incident.plan);
  const auto last = site_.incidents.journal(incident.id, {}, INT64_MAX, 100);
  const auto failures =
      std::ranges::count(last, StepResult::kFailed, [](const NumberedEntry& one) { return one.entry.result; });
  const Duration stuck = last.empty() ? Duration() : currentTime() - last.front().entry.time;
  // A failure may be a passing outage, but a missing permission is not.
  const bool hasFailed = standing.result == StepResult::kFailed &&
                         (stuck > std::chrono::seconds(30) || failures >= 5 || contains(standing.detail, "forbidden"));
  IncidentState state =
      hasFailed || stuck > site_.settings.retry.verifyFor ? IncidentState::kFailed : IncidentState::kActing;
  if (standing.result == StepResult::kDone) state = IncidentState::kDone;
  if (standing.result == StepResult::kRefused) state = IncidentState::kRefused;
  settleIn(incident, state, standing.detail);
}

bool Remediator::save(const Incident& read, const Incident& incident) {
  // Calls are being cut short, so nothing that rests on them may be saved.
  if (site_.isStopping) return false;
  bool isSaved = false;
  site_.incidents.change(incident.id, [&](Incident& stored) {
    isSaved = stored.state == read.state && stored.approver == read.approver && stored.revision == read.revision;
    if (!isSaved) return;
    std::vector<std::string> notified = std::move(stored.notified);
    const auto stirred = stored.due == read.due ? std::nullopt : stored.due;
    stored = incident;
    stored.notified = std::move(notified);
    if (stirred) stored.due = stirred;
  });
  return isSaved;
}

void Remediator::advance(Incident incident) {
  Incident read = incident;
  bool goesOn = isOfRun(incident) && lookForRecovery(site_, incident);
  const bool isTakenUp =
      !incident.followUpRun.empty() && (awaitsDecision(incident.state) || incident.state == IncidentState::kObserved);
  if (isTakenUp) settleIn(incident, IncidentState::kClosed, "another attempt has taken up its work");
  if (awaitsDecision(incident.state)) decide(incident);
  if (incident.state == IncidentState::kActing) {
    if (read.state != IncidentState::kActing && !save(read, incident)) return;
    read = incident;
    act(incident);
  }
  const Instant now = currentTime();
  const bool hasMoved = incident.state != read.state;
  goesOn = announcer_.consider(incident) || goesOn || hasMoved || awaitsDecision(incident.state) ||
           incident.state == IncidentState::kActing;
  const Duration pause = incident.state == IncidentState::kProposed
                             ? std::max<Duration>(pauseAfter(now - incident.opened), std::chrono::seconds(10))
                             : pauseAfter(hasMoved ? Duration() : now - incident.opened);
  incident.due = goesOn ? std::optional(now + pause) : std::nullopt;
  const bool isVerified = incident.recovery && incident.recovery->isFinal && !(read.recovery && read.recovery->isFinal);
  site_.store.transact(
      [&] {
        if (!save(read, incident) || !isVerified) return;
        site_.incidents.note({.time = now,
                              .action = "verify",
                              .reason = std::string(nameOf(incident.recovery->outcome)),
                              .detail = incident.recovery->summary,
                              .actor = std::string(kServerActor),
                              .subject = incident.recovery->followUp,
                              .run = incident.run,
                              .revision = incident.revision,
                              .incident = incident.id});
      },
      /*isDurable=*/true);
}

void Remediator::workUntil(bool ofCapacity, const std::stop_token& stop) {
  constexpr size_t kBatch = 20;
  while (pauseFor(std::chrono::milliseconds(200), stop)) {
    site_.attempt(ofCapacity ? "acting on capacity" : "acting on runs", [&] {
      for (const std::string& id : site_.incidents.due(currentTime(), ofCapacity, kBatch)) {
        // So that one which throws does not starve the others.
        auto incident =
            site_.incidents.change(id, [](Incident& stored) { stored.due = currentTime() + std::chrono::seconds(2); });
        if (site_.cluster) static_cast<void>(site_.cluster->discovery.load());
        if (incident && !stop.stop_requested()) advance(std::move(*incident));
      }
    });
  }
}

}  // namespace inquest
