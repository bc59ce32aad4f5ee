#include "execute/retry/retry_plan.h"

#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "investigate/recording/run_details.h"
#include "readers/recorded/usage_document.h"
#include "remedy/attempt_facts.h"
#include "remedy/retry_json.h"
#include "remedy/retry_planner.h"
#include "report/run_figures.h"

namespace inquest {
namespace {

/// Leaves the run to avoid the node, unless the device is out or this plan takes it out.
void makeSureOfExclusion(const RetryCase& known, const Acting& acting, RetryDecision& decision, Plan& plan) {
  if (decision.adaptation.avoidedNodes.empty()) return;
  const std::string node = decision.adaptation.avoidedNodes.front();
  if (!known.fault) {
    decision.notes.push_back(
        fmt::format("inquest has no proof that {} is faulty now, so only this run avoids it.", node));
    return;
  }
  Plan exclusion = planExclusion(*known.fault, {}, acting);
  exclusion.steps.resize(std::min<size_t>(exclusion.steps.size(), 1));
  previewPlan(exclusion, acting);
  const StepOutcome outcome =
      exclusion.steps.empty() ? StepOutcome{StepResult::kRefused, exclusion.refusal} : exclusion.steps.front().outcome;
  if (outcome.result != StepResult::kUnneeded && (outcome.result != StepResult::kPlanned || !known.mayExclude)) {
    decision.notes.push_back(fmt::format("{} is not excluded, so this run avoids it by itself{}.", node,
                                         outcome.detail.empty() ? "" : ": " + outcome.detail));
    return;
  }
  if (known.mayExclude) plan.steps.push_back(exclusion.steps.front());
  // An admin may resume a drained node while the job still waits, and an exclusion costs Slurm nothing.
  if (known.fault->scheduler == Scheduler::kKubernetes) decision.adaptation.avoidedNodes.clear();
}

Lineage lineageAfter(const RetrySubject& subject, const AttemptFacts& attempt, const RetryDecision& decision) {
  // An annotation holds 256 kB, and a large run's devices are not needed to tell that another's are other.
  constexpr size_t kMostNames = 256;
  Lineage lineage = subject.lineage;
  if (lineage.origin.empty()) lineage.origin = subject.target;
  lineage.previous = subject.target;
  lineage.rung = decision.adaptation.rung;
  if (lineage.rung > 0) {
    lineage.tried.push_back(decision.reason);
    return lineage;
  }
  lineage.tried.clear();
  lineage.retries += spendsRetryBudget(attempt, subject.lineage) ? 1 : 0;
  AttemptFacts& failed = lineage.failed.emplace(attempt);
  if (failed.devices.size() > kMostNames) failed.devices.clear();
  if (failed.nodes.size() > kMostNames) failed.nodes.clear();
  return lineage;
}

RetryDecision decideOnWait(const WaitFacts& wait, const AttemptFacts& attempt, const RetrySubject& subject,
                           const RetryCase& known, const Settings& settings) {
  if (wait.scheduled > 0 && attempt.lastStep)
    return {.refusal = "some of its pods are training, and a resubmission would stop them"};
  const bool isBlocked = domainOf(attempt.cause) == Domain::kScheduling && attempt.cause != Cause::kTimeLimit;
  // A node that withholds its GPUs leaves the run short of them all the same.
  const bool lacksGpus = isMachineFault(attempt.cause) && attempt.nodes.empty();
  if (!isBlocked && !lacksGpus) return {.notYet = "the scheduler has not said why it waits"};
  return decideRung(lacksGpus ? Cause::kInsufficientGpu : attempt.cause, wait, subject, known.peak, settings,
                    !known.forcedBecause.empty());
}

}  // namespace

RetryPlan planRetry(const Resubmitter& resubmitter, const RetryCase& known, const Acting& acting) {
  const AttemptFacts attempt = factsOfReport(known.report);
  RetrySubject subject = resubmitter.subject;
  if (known.earlier) subject.lineage.failed = known.earlier;
  const std::string uid = textAt(known.report, "run.uid");
  Plan plan{.target = subject.target,
            .run = uid.empty() ? attempt.id : uid,
            .revision = smallNumberAt(known.report, "verdict.revision")};
  const auto wait = attempt.state == RunState::kFailed ? std::nullopt : resubmitter.waitFacts();
  const bool hasFailed = attempt.state == RunState::kFailed || attempt.state == RunState::kCancelled;
  if (!wait && !hasFailed && attempt.state != RunState::kPending) {
    plan.summary =
        fmt::format("{} has not failed and is not waiting for a node, so there is nothing to retry.", subject.target);
    return {plan};
  }
  plan.summary = fmt::format("The verdict on {} is {}/{}.", subject.target, nameOf(domainOf(attempt.cause)),
                             nameOf(attempt.cause));
  RetryDecision decision;
  if (!subject.successor.empty()) {
    plan.summary += fmt::format(" {} has taken up its work, so there is nothing to retry.", subject.successor);
    plan.followUp = subject.successor;
    return {plan};
  }
  if (wait) {
    decision = decideOnWait(*wait, attempt, subject, known, acting.settings);
  } else if (!subject.stillAlive.empty()) {
    decision.notYet = subject.stillAlive;
  } else {
    decision = decideRetry(known.report, subject, acting.settings, !known.forcedBecause.empty());
  }
  plan.refusal = decision.refusal + decision.notYet;
  if (plan.refusal.empty()) {
    makeSureOfExclusion(known, acting, decision, plan);
    if (const auto added = resubmitter.addSteps(decision.adaptation, lineageAfter(subject, attempt, decision), plan);
        !added) {
      plan = {plan.target, plan.summary, added.error().message, false, {}, plan.run, plan.revision};
    } else if (!decision.reason.empty()) {
      plan.summary += " " + decision.reason;
    }
  }
  plan.notes.insert(plan.notes.begin(), decision.notes.begin(), decision.notes.end());
  plan.needsPerson = plan.needsPerson || decision.needsPerson;
  for (PlannedStep& planned : plan.steps) {
    if (!known.forcedBecause.empty())
      planned.step.reason = planned.step.reason.empty() ? "forced: " + known.forcedBecause : planned.step.reason;
  }
  return {std::move(plan), !decision.notYet.empty()};
}

std::optional<int64_t> peakMemoryIn(const Bundle& bundle, Cause cause) {
  const auto peak = figuresOf(usageOf(documentIn(bundle, kUsageFile)).value_or(Usage())).peakMemory;
  // One that died young never reached its peak.
  const bool ranItsCourse = cause == Cause::kHealthy || cause == Cause::kTimeLimit;
  return ranItsCourse && peak > 0 && peak < 0x1p60 ? std::optional(static_cast<int64_t>(peak.value_or(0)))
                                                   : std::nullopt;
}

}  // namespace inquest
