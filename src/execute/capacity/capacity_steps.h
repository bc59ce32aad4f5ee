#pragma once

#include "execute/capacity/holds.h"
#include "kubernetes/node_changes.h"

// The steps that `takeCapacityStep` hands on. Each has its fault in `data.fault`.

namespace inquest {

struct CapacityCall {
  const Step& step;
  const Fault& fault;
  const Acting& acting;
  Pass pass;

  const ApiClient& api() const { return acting.cluster->api; }
  bool performs() const { return pass == Pass::kPerform; }
  Trial trial() const { return performs() ? Trial::kReal : Trial::kDry; }
  /// A dry run that went well leaves the step planned.
  StepOutcome outcomeOf(const ApiResult<void>& result) const {
    if (!result) return {StepResult::kFailed, result.error().message};
    return {performs() ? StepResult::kDone : StepResult::kPlanned};
  }
  /// Whether the journal has this step with that result, that recently.
  bool wasJournaled(StepResult result, Duration within) const;
};

/// For kTaintDevice and kMoveTaint.
StepOutcome taintDevice(const CapacityCall& call, const NodeView& view);
StepOutcome cordonNode(const CapacityCall& call, const NodeView& view);
/// For kUntaintDevice and kUncordon.
StepOutcome liftHold(const CapacityCall& call, const NodeView& view);

StepOutcome evictGpuPod(const CapacityCall& call);
StepOutcome restartDaemonPod(const CapacityCall& call);
/// For kRepair and kReplaceNode, on either scheduler.
StepOutcome repairMachine(const CapacityCall& call);

/// Why the limits forbid the hold. It counts every other one in the cluster.
Result<std::string> limitAgainstHold(const ClusterHold& wanted, const Acting& acting);
/// Those in the state folder, and those on the node's object.
std::vector<Silence> silencesOfNode(const std::string& name, const Json& node, const Settings& settings);

}  // namespace inquest
