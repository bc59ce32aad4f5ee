#include "execute/plan_runner.h"

#include "execute/executor.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "remedy/limits.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

StepOutcome takeSlurmNodeStep(const Step& step, const Acting& acting, Pass pass) {
  const SlurmClient slurm = slurmFor(acting.settings);
  const NodeStore store(acting.settings, step.node);
  const Executor executor(acting.settings, slurm, store, acting.actor);
  std::string remark;
  if (pass != Pass::kPerform && !step.forced && (step.kind == StepKind::kDrain || step.kind == StepKind::kReboot)) {
    // The node's own journal lacks what other replicas did.
    std::vector<JournalEntry> journal = acting.journal.since(currentTime() - std::chrono::hours(1));
    std::erase_if(journal, [&](const JournalEntry& entry) { return entry.node != step.node; });
    const StepOutcome outcome = executor.preview(step);
    const auto limit = outcome.result == StepResult::kPlanned
                           ? rateAgainst(journal, acting.settings.limits, currentTime())
                           : std::nullopt;
    return limit ? StepOutcome{StepResult::kRefused, *limit} : outcome;
  }
  return pass == Pass::kPerform ? executor.apply(step, remark) : executor.preview(step);
}

StepOutcome takeStep(const Step& step, Plan& plan, const Acting& acting, Pass pass) {
  switch (systemOf(step.kind)) {
    case StepSystem::kSlurmNodes: return takeSlurmNodeStep(step, acting, pass);
    case StepSystem::kCapacity: return takeCapacityStep(step, plan, acting, pass);
    case StepSystem::kWorkloads: return takeWorkloadStep(step, plan, acting, pass);
    case StepSystem::kSlurmJobs: return takeSlurmJobStep(step, plan, acting, pass);
    case StepSystem::kPolyaxon: return takePolyaxonStep(step, plan, acting, pass);
  }
  return {StepResult::kFailed, "unknown step"};
}

bool isOver(const PlannedStep& planned) {
  const StepResult result = planned.outcome.result;
  return result == StepResult::kDone || result == StepResult::kUnneeded ||
         (planned.step.isOptional && (result == StepResult::kRefused || result == StepResult::kFailed));
}

Result<void> noteOutcome(Plan& plan, size_t index, StepOutcome outcome, const Acting& acting) {
  auto& [step, command, noted] = plan.steps[index];
  noted = std::move(outcome);
  return acting.journal.note({currentTime(), step.node, std::string(nameOf(step.kind)), noted.result, step.reason,
                              noted.detail.empty() ? step.why : noted.detail, step.key, acting.actor, step.subject,
                              plan.run, plan.revision, acting.incident, acting.approver},
                             plan);
}

/// Nothing shows afterwards whether a site's command ran, and a second reboot could hit the next job.
bool isSafeToRepeat(StepKind kind) { return kind != StepKind::kRepair; }

/// A call that timed out may have had its effect all the same.
bool wasTriedBefore(const Step& step, StepResult before, const Acting& acting) {
  const auto isItsStart = [&](const JournalEntry& entry) {
    return entry.key == step.key && entry.result == StepResult::kStarted && entry.incident == acting.incident;
  };
  return (before == StepResult::kWaiting || before == StepResult::kFailed) &&
         std::ranges::any_of(acting.journal.since(currentTime() - acting.settings.retry.verifyFor), isItsStart);
}

void applyStep(Plan& plan, size_t index, const Acting& acting) {
  const Step step = plan.steps[index].step;
  const StepOutcome before = plan.steps[index].outcome;
  if (before.result == StepResult::kFailed && !isSafeToRepeat(step.kind)) return;
  const bool wasCutShort = before.result == StepResult::kStarted;
  StepOutcome outcome =
      wasCutShort && !isSafeToRepeat(step.kind)
          ? StepOutcome{StepResult::kFailed, "inquest was stopped during this step, and does not risk doing it twice"}
          : takeStep(step, plan, acting, Pass::kCheck);
  if (wasCutShort && outcome.result == StepResult::kUnneeded)
    outcome = {StepResult::kDone, "found done after a restart"};
  if (outcome.result == StepResult::kUnneeded && wasTriedBefore(step, before.result, acting))
    outcome = {StepResult::kDone, "found done after an outage"};
  if (outcome.result == StepResult::kPlanned) {
    if (const auto noted = noteOutcome(plan, index, {StepResult::kStarted}, acting); !noted) {
      plan.steps[index].outcome = {StepResult::kFailed,
                                   "nothing is done that cannot be journaled: " + noted.error().message};
      return;
    }
    outcome = takeStep(step, plan, acting, Pass::kPerform);
  }
  const bool isOldNews = outcome.result == before.result && outcome.detail == before.detail;
  // The step itself is past, or was never taken.
  if (!isOldNews) static_cast<void>(noteOutcome(plan, index, outcome, acting));
  plan.steps[index].outcome = std::move(outcome);
}

}  // namespace

void previewPlan(Plan& plan, const Acting& acting) {
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const Step step = plan.steps[index].step;
    StepOutcome outcome = takeStep(step, plan, acting, Pass::kPreview);
    plan.steps[index].outcome = std::move(outcome);
  }
}

void applyPlan(Plan& plan, const Acting& acting) {
  // What a preview found may no longer hold.
  if (!std::exchange(plan.applied, true)) {
    for (PlannedStep& planned : plan.steps) planned.outcome = {};
  }
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    if (!isOver(plan.steps[index])) applyStep(plan, index, acting);
    if (!isOver(plan.steps[index])) return;
  }
}

void applyPlanPatiently(Plan& plan, const Acting& acting) {
  const Instant deadline = currentTime() + std::chrono::minutes(2);
  applyPlan(plan, acting);
  while (standingOf(plan).result == StepResult::kWaiting && currentTime() < deadline) {
    pauseFor(std::chrono::milliseconds(500), {});
    applyPlan(plan, acting);
  }
}

StepOutcome standingOf(const Plan& plan) {
  if (!plan.refusal.empty()) return {StepResult::kRefused, plan.refusal};
  StepOutcome standing{StepResult::kDone};
  for (const PlannedStep& planned : plan.steps) {
    if (isOver(planned)) continue;
    if (planned.outcome.result != StepResult::kPlanned) return planned.outcome;
    standing = {};
  }
  return standing;
}

}  // namespace inquest
