#include "diagnosis/diagnose.h"

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/advice.h"
#include "diagnosis/device_health.h"
#include "diagnosis/join.h"
#include "diagnosis/listing.h"
#include "diagnosis/live_run.h"
#include "diagnosis/missing_evidence.h"
#include "diagnosis/node_report.h"
#include "diagnosis/run_facts.h"
#include "diagnosis/timeline.h"
#include "diagnosis/usage/add_usage.h"
#include "diagnosis/wording.h"

namespace inquest {
namespace {

struct Outcome {
  const Attempt* attempt = nullptr;
  std::optional<FirstCause> failure;
};

bool passes(const Attempt& later, const Attempt& failed) {
  if (later.finish != nullptr && later.finish->kind == Kind::kFinish) return true;
  if (later.progress.lastStep && failed.progress.lastStep) return later.progress.lastStep > failed.progress.lastStep;
  return later.progress.advance > failed.progress.advance;
}

/// The last attempt that ended, unless a later one got further.
const Outcome& outcomeToJudge(const std::vector<Outcome>& outcomes) {
  const Outcome* judged = &outcomes.front();
  for (const Outcome& later : std::span(outcomes).subspan(1)) {
    const Attempt& attempt = *later.attempt;
    // A slow node's start and its timeout look like a new attempt, but are the end of the old one.
    const bool isAftermath =
        later.failure && !attempt.announced && attempt.progress.advance == 0 &&
        (later.failure->event->role() == Role::kConsequence || later.failure->event->cause() == Cause::kKilled);
    // A pod's status speaks of the instance before the one that runs.
    const bool isOfEarlier = later.failure && later.failure->event->log->isDocument && judged->failure &&
                             judged->failure->event->log->writer == Writer::kPreviousContainer &&
                             later.failure->event->role() == Role::kConsequence;
    if (!judged->failure || (later.failure && !isOfEarlier ? !isAftermath : passes(attempt, *judged->attempt)))
      judged = &later;
  }
  return *judged;
}

void shareRecords(std::vector<Attempt>& attempts) {
  const Attempt& last = attempts.back();
  for (Attempt& earlier : std::span(attempts).first(attempts.size() - 1)) {
    earlier.records = last.records;
    earlier.held = last.held;
    for (const CitedWorkload& member : last.records.members) earlier.placements.add(*member.workload);
    earlier.placements.index();
    for (Event& event : earlier.events) event.who = earlier.placements.resolve(std::move(event.who));
  }
}

Verdict verdictOn(const Run& run, const FirstCause& failure, const Blame& blame) {
  const Event& event = *failure.event;
  Verdict verdict;
  verdict.cause = blame.rule->cause;
  verdict.confidence = failure.confidence;
  if (domainOf(verdict.cause) == Domain::kHardware && !blame.rule->scheduler) {
    verdict.confidence = std::max(verdict.confidence, Confidence::kLikely);
  }
  verdict.title = event.isUnknownException() ? event.seen->exception->type : blame.rule->title;
  verdict.summary = failureSummary(run, failure, blame);
  verdict.time = event.time;
  verdict.rule = blame.rule->id;
  verdict.rank = blame.rank;
  verdict.ranks = blame.ranks;
  verdict.node = blame.node;
  verdict.pod = blame.pod;
  verdict.device = blame.device;
  verdict.at = event.at();
  verdict.exception = event.seen->exception;
  return verdict;
}

void addFindings(Report& report, const std::vector<Outcome>& outcomes, const Outcome& judged, const RuleSet& rules) {
  for (const Outcome& outcome : outcomes) {
    if (&outcome == &judged || !outcome.failure || report.findings.size() == kLongestList) continue;
    const Blame blame = assignBlame(*outcome.attempt, *outcome.failure, rules);
    const Event& event = *outcome.failure->event;
    const std::string who = blame.rank ? fmt::format(", rank {}", *blame.rank) : "";
    report.findings.push_back({blame.rule->cause,
                               fmt::format("Attempt {}{}: {}", outcome.attempt->number, who, gistOf(event)), blame.node,
                               blame.device, event.at()});
  }
}

void reportFailure(Report& report, const Attempt& attempt, const FirstCause& failure, const NodeEvidence& node,
                   const RuleSet& rules) {
  const Blame blame = assignBlame(attempt, failure, rules);
  report.verdict = verdictOn(report.run, failure, blame);
  if (const NodeFault* fault = joinNodeEvidence(report, node, attempt, failure, blame)) {
    addAdvice(report, *fault->rule, *fault, rules);
  } else {
    addAdvice(report, *blame.rule, *failure.event, rules);
  }
  const Verdict& verdict = report.verdict;
  report.findings.insert(report.findings.begin(),
                         {verdict.cause, verdict.title, verdict.node, verdict.device, verdict.at});
}

/// With no failure, the verdict is on the gravest fault that bears on the run, if there is one.
void reportNoFailure(Report& report, const Attempt& attempt, NodeEvidence& node, bool hasNodeEvidence, bool isLive,
                     const RuleSet& rules) {
  std::erase_if(node.faults, [&](const NodeFault& fault) {
    std::string whyNot = placeFault(fault, report.allocation, attempt).whyNot;
    // A plugin or a runtime that fails harms only the pods that have yet to start.
    if (isLive && report.run.state == RunState::kRunning && domainOf(fault.cause()) == Domain::kPlatform)
      whyNot = "the run goes on";
    if (report.run.state == RunState::kSucceeded || outlived(attempt, fault)) whyNot = "the run went on";
    if (!whyNot.empty()) addFaultNote(report.advisories, fault, whyNot);
    return !whyNot.empty();
  });
  if (!node.faults.empty()) {
    reportOnNode(report, node, attempt.progress.advance > 0, rules);
    return;
  }
  const bool succeeded = report.run.state == RunState::kSucceeded;
  report.verdict.title = succeeded ? "The run finished" : rules.guide(Cause::kHealthy).title;
  report.verdict.summary = healthySummary(report.run, hasNodeEvidence);
  report.verdict.confidence = succeeded ? Confidence::kLikely : Confidence::kPossible;
}

/// Where inquest has read the cluster itself, `fix` can take out less than the whole node.
void offerFix(Report& report) {
  const Verdict& verdict = report.verdict;
  if (verdict.cause > Cause::kGpuUnhealthy) return;
  for (Action& action : report.actions) {
    if (!action.command.starts_with("kubectl cordon ")) continue;
    // Once a pod has ended, its node no longer shows what DRA said of its device.
    action.command =
        verdict.pod.empty() || report.run.space.empty()
            ? "inquest fix " + shellQuoted("node/" + verdict.node)
            : fmt::format("inquest fix -n {} {}", shellQuoted(report.run.space), shellQuoted("pod/" + verdict.pod));
  }
}

}  // namespace

Report diagnose(const RunLogs& run, const RuleSet& rules, const ClockSettings& settings) {
  Clocks clocks(settings, run.logs);
  const Inventory inventory(run.logs);
  const Listing listing = chooseRecords(run, rules, clocks);
  std::vector<Attempt> attempts = attemptsOf(run.logs, listing.chosen, rules, clocks);
  const Log* looked = lookAmong(run.logs);
  attempts.back().wasLookedAt = looked != nullptr && !looked->look->runId.empty();
  attempts.back().held = devicesOfPods(listing.chosen, run.logs, inventory, rules);
  // The earlier instances of a container that restarts have the same pod, and so the same devices.
  if (std::ranges::any_of(run.logs, [](const Log* log) { return log->writer == Writer::kPreviousContainer; }))
    shareRecords(attempts);
  std::vector<Outcome> outcomes;
  outcomes.reserve(attempts.size());
  for (const Attempt& attempt : attempts) outcomes.push_back({&attempt, findFirstCause(attempt)});
  const Outcome& judged = outcomeToJudge(outcomes);
  const Attempt& attempt = *judged.attempt;
  const Event* cause = judged.failure ? judged.failure->event : nullptr;
  NodeEvidence node = readNodeEvidence(run.logs, attempt.held, inventory, rules, clocks);

  Report report;
  report.run = describeRun(run, attempts, attempt, judged.failure);
  report.allocation = allocationOf(attempt, inventory);
  report.timeline = timelineOf(attempt, cause);
  addNotes(report, attempt, cause);
  addFindings(report, outcomes, judged, rules);
  const bool hasKernelLines = std::ranges::any_of(run.logs, &Log::hasKernelLines);
  if (judged.failure) {
    reportFailure(report, attempt, *judged.failure, node, rules);
  } else {
    const bool showsNode = std::ranges::any_of(
        run.logs, [](const Log* log) { return !log->ofNode.empty() || !log->devices.empty() || log->isDocument; });
    reportNoFailure(report, attempt, node, hasKernelLines || showsNode, looked != nullptr, rules);
  }
  if (looked != nullptr) addLiveChecks(report, attempt, *looked, rules, clocks);
  if (looked != nullptr) offerFix(report);
  addContext(report, run.logs);
  Verdict& verdict = report.verdict;
  if (verdict.device.known()) verdict.device = inventory.complete({verdict.node, verdict.device}).device;
  report.findings.insert(report.findings.end(), listing.others.begin(), listing.others.end());
  addNodeWarnings(report, node);
  addUsageFindings(report, run.logs);
  reportDeviceHealth(report, attempt, inventory, rules, looked == nullptr ? "" : looked->look->whyNoHealth);
  addMissingEvidence(report, run.logs, hasKernelLines);
  for (std::string& assumption : clocks.assumptions()) report.assumptions.push_back(std::move(assumption));
  return report;
}

}  // namespace inquest
