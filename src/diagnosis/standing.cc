#include "diagnosis/standing.h"

#include <ranges>
#include <utility>

#include "diagnosis/unschedulable.h"

namespace inquest {
namespace {

constexpr uint64_t steps(uint64_t count) { return count * Advance::kPerStep; }

/// A peer's pipe can hold about this many progress lines, and write them after an error.
constexpr uint64_t kBufferedSteps = 200;
constexpr std::chrono::minutes kGracePeriod(2);

bool reportsDeath(const Event& event) { return event.kind == Kind::kExit || event.kind == Kind::kCrash; }
bool isSchedulersWord(const Event& event) { return event.kind == Kind::kEnding || event.rule->confirms; }

Standing standingByProgress(const Event& event, const Attempt& attempt) {
  const Advance since = event.seen->advanceSince;
  if (event.time && attempt.progressTime) {
    // Where both have clocks, the order in the file is only that of the buffers.
    if (*attempt.progressTime < *event.time && *event.time - *attempt.progressTime < std::chrono::minutes(50))
      return Standing::kStands;
    const bool otherRankDied = event.isFatal() && event.who.rank.value_or(0) != 0 && since.own == 0;
    const bool sameClock =
        event.log == attempt.progressLog ? since.any > 0 : !isSchedulersWord(event) && !reportsDeath(event);
    if (*attempt.progressTime > *event.time + kGracePeriod && sameClock && !otherRankDied && event.seen->count == 1) {
      return Standing::kSurvived;
    }
  }
  if (isSchedulersWord(event)) return since.any >= steps(kBufferedSteps) ? Standing::kSurvived : Standing::kStands;
  if (reportsDeath(event)) {
    const bool beforeTraining = since.any >= steps(2) && since.any == event.segment->progress.advance;
    return beforeTraining || since.any >= steps(20) ? Standing::kSurvived : Standing::kStands;
  }
  if (event.isFatal()) {
    // Without a label, the progress may be any process's.
    const bool labelled = event.seen->who.rank || event.seen->who.task || event.seen->who.localRank;
    if (since.own >= steps(labelled ? 1 : kBufferedSteps)) return Standing::kSurvived;
    return since.own >= steps(2) || since.any >= steps(kBufferedSteps) ? Standing::kPerhapsSurvived : Standing::kStands;
  }
  if (since.own >= steps(1) || since.any >= steps(kBufferedSteps)) return Standing::kSurvived;
  return since.any >= steps(3) ? Standing::kPerhapsSurvived : Standing::kStands;
}

/// How many lines may follow an error before the log counts as having gone on.
std::optional<uint64_t> patienceWith(const Event& event) {
  if (event.isFatal() || isSchedulersWord(event) || event.kind == Kind::kCrash) return std::nullopt;
  if (event.seen->inTraceback || event.kind == Kind::kExit) return 150;
  if (event.kind == Kind::kTeardown) return 4;
  return event.isUnknownException() ? 10 : 30;
}

void markStale(std::vector<Event>& events) {
  const Segment* segment = nullptr;
  uint64_t nextSign = 0;
  for (Event& event : events | std::views::reverse) {
    if (std::exchange(segment, event.segment) != event.segment) nextSign = segment->lastLine;
    const bool isSign = event.stands() || event.kind == Kind::kLauncherKill;
    if (!isSign) continue;
    const auto patience = event.stands() ? patienceWith(event) : std::nullopt;
    if (patience && nextSign > event.seen->lastLine + *patience) {
      event.standing = Standing::kStale;
    } else {
      nextSign = std::min(nextSign, event.seen->firstLine);
    }
  }
}

/// What ranks print as they find one another gone, or as the scheduler sweeps up.
bool isShutdownNoise(const Event& event) {
  if (event.kind == Kind::kLostPeer || event.kind == Kind::kTeardown) return true;
  if (event.kind == Kind::kVague && event.cause() == Cause::kNetworkConfig) return true;
  return event.kind == Kind::kEnding && event.cause() == Cause::kKilled;
}

bool isAfter(const Event& a, const Event& b) { return a.log == b.log ? a.seen->line > b.seen->line : !precedes(a, b); }

const Event* findFinish(const Attempt& attempt) {
  const Event* finish = nullptr;
  for (const Event& event : attempt.events) {
    if ((event.kind != Kind::kFinish && event.kind != Kind::kFinishClaim) || event.seen->advanceSince.any >= steps(5))
      continue;
    if (finish != nullptr && event.kind == Kind::kFinishClaim) continue;
    // A batch script carries on after a crash, and prints what it always prints.
    const bool followsFailure =
        event.kind == Kind::kFinishClaim && std::ranges::any_of(attempt.events, [&](const Event& other) {
          const bool isGrave =
              other.isFatal() || other.seen->inTraceback || reportsDeath(other) || isSchedulersWord(other);
          return other.stands() && isGrave && !(other.log == event.log && isAfter(other, event));
        });
    if (followsFailure) continue;
    if (finish == nullptr || event.kind < finish->kind) finish = &event;
  }
  return finish;
}

void applyFinish(Attempt& attempt, const Event& finish) {
  const bool diesLater = std::ranges::any_of(attempt.events, [&](const Event& event) {
    return event.stands() && reportsDeath(event) && isAfter(event, finish);
  });
  for (Event& event : attempt.events) {
    if (!event.stands() && event.standing != Standing::kPerhapsSurvived) continue;
    const bool sameLog = event.log == finish.log;
    if (!isAfter(event, finish)) {
      if (!event.isFatal() && !isSchedulersWord(event) && event.kind != Kind::kCrash)
        event.standing = Standing::kSurvived;
      if (event.standing == Standing::kPerhapsSurvived) event.standing = Standing::kSurvived;
    } else if (!diesLater && (isShutdownNoise(event) ||
                              (!event.isFatal() && !isSchedulersWord(event) && !(sameLog && event.seen->exception)))) {
      event.standing = Standing::kAfterFinish;
    }
  }
}

bool endsWait(const Event& recovery, const Event& wait, bool isSchedulers) {
  if (!isSchedulers && recovery.rule->id != kContainerStartedRule) return false;
  const bool bothNamed = !wait.who.pod.empty() && !recovery.who.pod.empty();
  if (bothNamed && wait.who.pod != recovery.who.pod) return false;
  return (bothNamed && isSchedulers) ||
         (recovery.log == wait.log && !precedes(recovery, wait) && recovery.seen->lastLine > wait.seen->lastLine);
}

/// Kubernetes keeps the warnings of a wait that has since ended.
void markOvertaken(Attempt& attempt) {
  std::set<std::string_view> scheduled;
  std::set<std::string_view> started;
  for (const CitedWorkload& member : attempt.records.members) {
    if (member.workload->wasScheduled) scheduled.insert(member.workload->pod);
    if (member.workload->hasStarted) started.insert(member.workload->pod);
  }
  std::vector<const Event*> recoveries;
  for (const Event& event : attempt.events) {
    if (event.kind == Kind::kRecovered) recoveries.push_back(&event);
  }
  for (Event& event : attempt.events) {
    if (!event.stands() || event.rule->scheduler != Scheduler::kKubernetes || event.kind == Kind::kEnding) continue;
    const bool awaitsNode =
        domainOf(event.cause()) == Domain::kScheduling || event.rule->id.starts_with(kUnschedulableRule);
    if (!awaitsNode && domainOf(event.cause()) != Domain::kPlatform) continue;
    // The kubelet's refusal comes after the scheduler's choice.
    const bool isSchedulers = awaitsNode && !event.rule->confirms;
    const auto overtakes = [&](const Event* recovery) { return endsWait(*recovery, event, isSchedulers); };
    const bool isOver = !event.who.pod.empty() && (isSchedulers ? scheduled : started).contains(event.who.pod);
    const bool runTrained = attempt.progress.advance > 0 && isSchedulers;
    if (isOver || runTrained || std::ranges::any_of(recoveries, overtakes)) event.standing = Standing::kSurvived;
  }
}

/// Slurm's accounting can still show a job as pending that the controller has started.
void markEndedQueueing(Attempt& attempt) {
  const bool hasStarted = std::ranges::any_of(attempt.records.members, [](const CitedWorkload& member) {
    return member.workload->state == RunState::kRunning || member.workload->state == RunState::kSucceeded;
  });
  for (Event& event : attempt.events) {
    if (hasStarted && event.stands() && event.rule->id.starts_with("slurm.pending."))
      event.standing = Standing::kSurvived;
  }
}

}  // namespace

void weighEvents(Attempt& attempt) {
  for (Event& event : attempt.events) {
    if (event.role() == Role::kContext) continue;
    event.standing = standingByProgress(event, attempt);
    if (event.seen->severity != Severity::kWarning) continue;
    event.standing = event.seen->advanceSince.any >= steps(3) ? Standing::kSurvived : Standing::kMild;
  }
  markOvertaken(attempt);
  markEndedQueueing(attempt);
  markStale(attempt.events);
  attempt.finish = findFinish(attempt);
  if (attempt.finish != nullptr) applyFinish(attempt, *attempt.finish);
}

}  // namespace inquest
