#pragma once

#include <string>

#include "kubernetes/discovery.h"
#include "model/action.h"

namespace inquest {

/// Who acts, and on what.
struct Acting {
  const Settings& settings;
  /// Null where only Slurm is in reach.
  const Cluster* cluster = nullptr;
  Journal& journal;
  std::string actor;
  std::string approver;
  std::string incident;
  /// Empty where the settings came from no file.
  std::string settingsFile;
};

enum class Pass : uint8_t {
  /// Nothing is applied, so what earlier steps would have made is not there.
  kPreview,
  /// Just before acting. Like a preview it changes nothing, and gives kPlanned if the step can go ahead.
  kCheck,
  kPerform
};

// One for each system. A check looks its target up again, and gives kUnneeded if the step's effect is already there, so
// that a repeat after a crash does nothing; or kWaiting if it should be tried again soon. A step may fill in what later
// ones need, and the plan's follow-up.
StepOutcome takeCapacityStep(const Step& step, Plan& plan, const Acting& acting, Pass pass);
StepOutcome takeWorkloadStep(const Step& step, Plan& plan, const Acting& acting, Pass pass);
StepOutcome takeSlurmJobStep(const Step& step, Plan& plan, const Acting& acting, Pass pass);
StepOutcome takePolyaxonStep(const Step& step, Plan& plan, const Acting& acting, Pass pass);

/// Gives each step the outcome that it would have now, and changes nothing.
void previewPlan(Plan& plan, const Acting& acting);

/// Carries out the steps that are still open, in order, each journaled before and after, and stops at one that cannot
/// be done. It can be called again with the plan as the journal last had it.
void applyPlan(Plan& plan, const Acting& acting);
/// The same for a person at a terminal: it also waits a while for a step that asks for that.
void applyPlanPatiently(Plan& plan, const Acting& acting);

/// kDone if all steps are done or unneeded; else the outcome of the one that stops the plan, or kPlanned.
StepOutcome standingOf(const Plan& plan);

}  // namespace inquest
