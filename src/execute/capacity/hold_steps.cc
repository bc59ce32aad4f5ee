#include <random>

#include <fmt/format.h>

#include "execute/capacity/capacity_steps.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/stop_signal.h"

namespace inquest {
namespace {

JsonObject selectorAsJson(const DraName& name) {
  return {{"driver", name.driver}, {"pool", name.pool}, {"device", name.device}};
}

JsonObject taintFor(const Fault& fault) {
  return {{"key", kHoldTaint}, {"value", nameOf(fault.cause)}, {"effect", "NoSchedule"}};
}

JsonArray taintsOfOthers(const Json& node) {
  JsonArray taints;
  std::ranges::copy_if(itemsAt(node, "spec.taints"), std::back_inserter(taints),
                       [](const Json& taint) { return textAt(taint, "key") != kHoldTaint; });
  return taints;
}

/// A dry run shows what admission makes of the rule, which is then checked like anything from outside.
ApiResult<void> writeRule(const CapacityCall& call, const ClusterHold& hold, bool exists) {
  const auto rules = taintRulesResource(*call.acting.cluster);
  if (!rules) return tl::unexpected(ApiError{0, "the cluster does not serve DeviceTaintRules"});
  JsonObject metadata = metadataOfHold(hold);
  metadata["name"] = hold.rule;
  const JsonObject selector = selectorAsJson(hold.selector);
  const JsonObject rule{{"apiVersion", rules->apiVersion()},
                        {"kind", rules->kind},
                        {"metadata", std::move(metadata)},
                        {"spec", JsonObject{{"deviceSelector", selector}, {"taint", taintFor(hold.fault)}}}};
  const auto write = [&](Trial trial) {
    return exists ? mergeStrictly(call.api(), {*rules, {}, hold.rule}, rule, trial)
                  : createStrictly(call.api(), {*rules}, rule, trial);
  };
  return write(Trial::kDry).and_then([&](const Json& made) -> ApiResult<void> {
    if (valueAt(made, "spec.deviceSelector") != Json(selector) || textAt(made, "spec.taint.effect") != "NoSchedule")
      return tl::unexpected(ApiError{0, "the server would store another selector or effect than the one it was sent"});
    return call.performs() ? write(Trial::kReal).map([](const Json&) {}) : ApiResult<void>();
  });
}

ApiResult<void> deleteRule(const CapacityCall& call, const std::string& name) {
  const ApiPlace place{taintRulesResource(*call.acting.cluster).value_or(ApiResource()), {}, name};
  const auto deleted = call.api().get(place).and_then(
      [&](const Json& rule) { return deleteExactly(call.api(), place, objectUid(rule), call.trial()); });
  return !deleted && deleted.error().isAbsent() ? ApiResult<void>() : deleted;
}

/// The patch that takes inquest's marks off a node, and no one else's.
JsonObject withoutHold(const Json& node) {
  JsonObject spec{{"taints", taintsOfOthers(node)}};
  if (holdOn(node).value_or(ClusterHold()).madeCordon && !isCordonedByAnother(node)) spec["unschedulable"] = nullptr;
  return {{"metadata", JsonObject{{"labels", JsonObject{{kHoldLabel, nullptr}}},
                                  {"annotations", JsonObject{{kHoldAnnotation, nullptr}}}}},
          {"spec", std::move(spec)}};
}

/// What stands against a new hold, but for the limits.
StepOutcome objectionToHold(const CapacityCall& call, const NodeView& view) {
  const Fault& fault = call.fault;
  if (view.node.is_null()) return {StepResult::kUnneeded, fault.node + " has left the cluster"};
  if (!view.isMachineOf(fault)) return {StepResult::kUnneeded, "another machine has taken the name " + fault.node};
  if (call.step.forced) return {};
  if (isSilenced(fault, silencesOfNode(fault.node, view.node, call.acting.settings), currentTime()))
    return {StepResult::kRefused, fault.node + " is silenced"};
  const auto released = acknowledgedUntil(fault, releasesOn(view.node));
  if (released && fault.time && *fault.time <= *released)
    return {StepResult::kRefused,
            fmt::format("it was released at {}, and this evidence is older", formatRfc3339(*released))};
  return {};
}

/// Counts before and after the write, since another inquest may be acting at the same moment.
StepOutcome holdWithinLimits(const CapacityCall& call, const ClusterHold& hold,
                             const std::function<ApiResult<void>()>& write,
                             const std::function<ApiResult<void>()>& undo) {
  if (!call.performs() && !call.step.forced) {
    const auto limit = limitAgainstHold(hold, call.acting);
    if (!limit) return {StepResult::kFailed, limit.error().message};
    if (!limit->empty()) return {StepResult::kRefused, *limit};
  }
  StepOutcome outcome = call.outcomeOf(write());
  if (outcome.result != StepResult::kDone || call.step.forced) return outcome;
  const std::string surplus = limitAgainstHold(hold, call.acting).value_or("");
  if (surplus.empty()) return outcome;
  if (const auto undone = undo(); !undone)
    return {StepResult::kDone, "it is past a limit, and undoing it failed: " + undone.error().message};
  // Both may have given way, so they must not come back in step.
  constexpr unsigned kLongestPause = 700;
  pauseFor(std::chrono::milliseconds(std::random_device()() % kLongestPause), {});
  return {StepResult::kWaiting, "another hold was made at the same moment: " + surplus};
}

ClusterHold newHoldFor(const CapacityCall& call, const NodeView& view) {
  ClusterHold hold{call.fault, currentTime(), call.acting.actor, call.step.forced};
  hold.fault.nodeUid = objectUid(view.node);
  // Other sources may know it by another of its names.
  for (const Device& device : view.devices) {
    if (device.parentUuid.empty() && isSameHardware(device, call.fault.device)) hold.fault.device.fillFrom(device);
  }
  return hold;
}

}  // namespace

StepOutcome taintDevice(const CapacityCall& call, const NodeView& view) {
  if (const ClusterHold* own = view.ruleFor(call.fault.device)) {
    const auto moved = newSelectorOf(*own, view.devices);
    const bool takesOver = call.step.forced && !own->isForced;
    if (!moved && !takesOver) return {StepResult::kUnneeded, "inquest already holds it out"};
    ClusterHold hold = *own;
    hold.selector = moved.value_or(own->selector);
    hold.isForced = hold.isForced || takesOver;
    return call.outcomeOf(writeRule(call, hold, /*exists=*/true));
  }
  if (call.step.kind == StepKind::kMoveTaint) return {StepResult::kUnneeded, "its rule is gone"};
  if (view.cordon() != nullptr) return {StepResult::kUnneeded, "inquest already holds its node out"};
  if (StepOutcome objection = objectionToHold(call, view); objection.result != StepResult::kPlanned) return objection;
  const auto selector = selectorFor(call.fault.device, view.devices);
  if (!selector) return {StepResult::kFailed, "it no longer has one DRA name, so this plan is out of date"};
  ClusterHold hold = newHoldFor(call, view);
  hold.rule = ruleNameFor(call.fault);
  hold.selector = *selector;
  return holdWithinLimits(
      call, hold, [&] { return writeRule(call, hold, /*exists=*/false); }, [&] { return deleteRule(call, hold.rule); });
}

StepOutcome cordonNode(const CapacityCall& call, const NodeView& view) {
  const bool awaitsTaint = textAt(call.step.data, "awaits_taint") == "true";
  const ClusterHold fresh = newHoldFor(call, view);
  const auto withHold = [&](const Json& node) {
    const auto present = holdOn(node);
    ClusterHold hold = present.value_or(fresh);
    hold.isForced = hold.isForced || call.step.forced;
    hold.awaitsTaint = awaitsTaint && (!present || present->awaitsTaint);
    JsonObject spec;
    if (!present && textAt(node, "spec.unschedulable") != "true") {
      hold.madeCordon = true;
      spec["unschedulable"] = true;
    }
    JsonArray taints = taintsOfOthers(node);
    if (!hold.awaitsTaint) taints.emplace_back(taintFor(hold.fault));
    spec["taints"] = std::move(taints);
    return JsonObject{{"metadata", metadataOfHold(hold)}, {"spec", std::move(spec)}};
  };
  const auto write = [&] { return changeNode(call.api(), view.node, withHold, call.trial()); };
  if (const ClusterHold* own = view.cordon()) {
    const bool changes = (own->awaitsTaint && !awaitsTaint) || (call.step.forced && !own->isForced);
    return changes ? call.outcomeOf(write()) : StepOutcome{StepResult::kUnneeded, "inquest already holds it out"};
  }
  if (StepOutcome objection = objectionToHold(call, view); objection.result != StepResult::kPlanned) return objection;
  return holdWithinLimits(call, fresh, write,
                          [&] { return changeNode(call.api(), view.node, withoutHold, Trial::kReal); });
}

StepOutcome liftHold(const CapacityCall& call, const NodeView& view) {
  const ClusterHold* hold = call.step.kind == StepKind::kUncordon ? view.cordon() : view.ruleFor(call.fault.device);
  if (hold == nullptr) return {StepResult::kUnneeded, "inquest does not hold it out"};
  if (formatRfc3339(hold->since) != textAt(call.step.data, "since"))
    return {StepResult::kRefused, "it has been held out anew since its check passed"};
  if (!call.step.forced && conditionHolds(view.node, "InquestFault") && textAt(call.step.data, "by_agent") == "true")
    return {StepResult::kRefused, "its agent finds a fault again"};
  bool staysCordoned = false;
  const auto withRelease = [&](const Json& node) {
    std::vector<EndedHold> ended = releasesOn(node);
    std::erase_if(ended, [&](const EndedHold& other) { return other.since == hold->since; });
    ended.push_back({hold->fault.device, hold->isOfNode(), hold->since, currentTime()});
    JsonObject patch =
        hold->isOfNode() ? withoutHold(node) : JsonObject{{"metadata", JsonObject{{"annotations", JsonObject()}}}};
    patch["metadata"].at("annotations").as_object()[kReleasesAnnotation] = endedHoldsAsText(std::move(ended));
    staysCordoned = hold->isOfNode() && textAt(node, "spec.unschedulable") == "true" &&
                    !patch["spec"].as_object().contains("unschedulable");
    return patch;
  };
  // The release is noted first, so that no crash lets old evidence act again.
  auto lifted = view.node.is_null() ? ApiResult<void>() : changeNode(call.api(), view.node, withRelease, call.trial());
  if (lifted && !hold->isOfNode()) lifted = deleteRule(call, hold->rule);
  StepOutcome outcome = call.outcomeOf(lifted);
  if (lifted && staysCordoned) outcome.detail = "its cordon is someone else's, and stays";
  return outcome;
}

}  // namespace inquest
