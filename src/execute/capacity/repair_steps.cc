#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity_steps.h"
#include "kubernetes/object_facts.h"
#include "os/child.h"
#include "os/machine.h"
#include "os/service_client.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

/// Null if it is gone, or another has its name.
ApiResult<Json> podOfStep(const CapacityCall& call) {
  const Json& data = call.step.data;
  auto pod = call.api().get({podsResource(), textAt(data, "namespace"), textAt(data, "pod")});
  if (pod ? objectUid(*pod) != textAt(data, "uid") : pod.error().isAbsent()) return Json();
  return pod;
}

/// The taint that follows would keep the new pod off the node.
StepOutcome awaitReplacement(const CapacityCall& call) {
  constexpr std::chrono::seconds kPatience(90);
  const auto isReplacement = [&](const Json& pod) {
    return textAt(ownerOf(pod), "uid") == textAt(call.step.data, "owner") &&
           objectUid(pod) != textAt(call.step.data, "uid");
  };
  const auto pods = call.api().list({podsResource(), textAt(call.step.data, "namespace")},
                                    {{"fieldSelector", "spec.nodeName=" + call.step.node}}, isReplacement);
  if (pods && !pods->items.empty()) return {StepResult::kDone};
  if (call.performs() || call.wasJournaled(StepResult::kStarted, kPatience))
    return {StepResult::kWaiting, "its DaemonSet has yet to replace it"};
  return {StepResult::kFailed, "it was deleted, and its DaemonSet has not replaced it"};
}

StepOutcome waitForWork(const CapacityCall& call, const std::string& work) {
  if (work.empty() || call.pass == Pass::kPreview) return {};
  return {StepResult::kWaiting, fmt::format("{} still runs {}", call.step.node, work)};
}

StepOutcome isSlurmNodeIdle(const CapacityCall& call) {
  const auto status = slurmFor(call.acting.settings).lookUp(call.step.node);
  if (!status) return {StepResult::kFailed, status.error().message};
  if (!status->isOurs() && call.pass != Pass::kPreview)
    return {StepResult::kRefused, "inquest no longer holds it out, so a job could start there"};
  return waitForWork(call, containsAny(status->state, {"ALLOCATED", "MIXED", "COMPLETING"}) ? "a job" : "");
}

StepOutcome isClusterNodeIdle(const CapacityCall& call, const NodeView& view) {
  if (!view.isMachineOf(call.fault) || deletionOf(view.node))
    return {StepResult::kUnneeded, "the machine has left the cluster"};
  if (view.cordon() == nullptr && call.pass != Pass::kPreview)
    return {StepResult::kRefused, "inquest no longer holds it out, so a job could start there"};
  const auto work = findGpuWork(call.api(), call.step.node);
  if (!work) return {StepResult::kFailed, work.error().message};
  return waitForWork(call, work->empty() ? "" : counted(work->size(), "GPU pod"));
}

StepOutcome deleteNodeClaim(const CapacityCall& call, const Json& node) {
  const auto owners = itemsAt(node, "metadata.ownerReferences");
  const auto claim = std::ranges::find(owners, "NodeClaim", [](const Json& owner) { return textAt(owner, "kind"); });
  const auto resource = call.acting.cluster->discovery.find("karpenter.sh", "nodeclaims");
  if (!resource || claim == owners.end()) return {StepResult::kFailed, "no NodeClaim of Karpenter's owns the node"};
  const auto deleted =
      deleteExactly(call.api(), {*resource, {}, textAt(*claim, "name")}, textAt(*claim, "uid"), call.trial());
  if (!deleted && deleted.error().isAbsent()) return {StepResult::kUnneeded, "its NodeClaim is gone"};
  return call.outcomeOf(deleted);
}

Result<void> askSiteToRepair(const CapacityCall& call, const Json& node) {
  const Settings& settings = call.acting.settings;
  const Fault& fault = call.fault;
  const std::string action(repairActionFor(fault));
  const std::string body = formatJsonLine(JsonObject{{"schema", "inquest.repair/v1"},
                                                     {"action", action},
                                                     {"key", call.step.key},
                                                     {"scheduler", nameOf(fault.scheduler)},
                                                     {"node", fault.node},
                                                     {"provider_id", valueAt(node, "spec.providerID")},
                                                     {"uuid", orNull(fault.device.uuid)},
                                                     {"pci", orNull(fault.device.pci)},
                                                     {"cause", nameOf(fault.cause)},
                                                     {"reason", call.step.reason}});
  if (settings.repair.command.empty()) {
    const ServiceClient webhook("The repair webhook", settings.repair.webhook, settings.path);
    return webhook
        .send({.method = "POST",
               .headers = {"Content-Type: application/json"},
               .body = body,
               .timeout = settings.repair.timeout})
        .and_then([&](const HttpResponse& response) {
          return response.ok() ? Result<void>() : tl::unexpected(webhook.errorOf(response));
        });
  }
  const ChildOptions options{
      .timeout = settings.repair.timeout,
      .atDeadline = AtDeadline::kAsk,
      .input = body,
      .environment = {"INQUEST_REPAIR_ACTION=" + action, "INQUEST_REPAIR_NODE=" + fault.node,
                      "INQUEST_REPAIR_DEVICE=" + identityOf(fault.device), "INQUEST_REPAIR_KEY=" + call.step.key}};
  const Finished run = startProgram(settings.repair.command, settings.path, options).finish();
  return run.ok() ? Result<void>() : failure("repair.command " + run.problem());
}

}  // namespace

StepOutcome evictGpuPod(const CapacityCall& call) {
  constexpr int kBudgetForbids = 429;
  const auto pod = podOfStep(call);
  if (!pod) return {StepResult::kFailed, pod.error().message};
  if (pod->is_null() || podHasEnded(*pod) || deletionOf(*pod)) return {StepResult::kUnneeded, "it has ended"};
  const auto evicted = evictPod(call.api(), *pod, call.trial());
  // An overloaded server gives the same status.
  if (!evicted && evicted.error().status == kBudgetForbids && contains(evicted.error().message, "disruption budget"))
    return {StepResult::kRefused, "its disruption budget forbids that"};
  return call.outcomeOf(evicted);
}

StepOutcome restartDaemonPod(const CapacityCall& call) {
  const auto pod = podOfStep(call);
  if (!pod) return {StepResult::kFailed, pod.error().message};
  if (pod->is_null() || deletionOf(*pod)) return awaitReplacement(call);
  const auto view = viewOfNode(call.step.node, call.acting);
  if (!view) return {StepResult::kFailed, view.error().message};
  if (view->cordon() != nullptr && !view->cordon()->awaitsTaint && !toleratesTaint(*pod, kHoldTaint))
    return {StepResult::kRefused, fmt::format("it would not come back unless its DaemonSet tolerates {}", kHoldTaint)};
  const StepOutcome outcome = call.outcomeOf(
      deleteExactly(call.api(), {podsResource(), objectSpace(*pod), objectName(*pod)}, objectUid(*pod), call.trial()));
  return outcome.result == StepResult::kDone ? awaitReplacement(call) : outcome;
}

StepOutcome repairMachine(const CapacityCall& call) {
  if (call.wasJournaled(StepResult::kDone, std::chrono::days(1)))
    return {StepResult::kUnneeded, "it has been asked for already"};
  const bool isSlurms = call.fault.scheduler == Scheduler::kSlurm;
  const auto view = isSlurms ? NodeView() : viewOfNode(call.step.node, call.acting);
  if (!view) return {StepResult::kFailed, view.error().message};
  if (StepOutcome idle = isSlurms ? isSlurmNodeIdle(call) : isClusterNodeIdle(call, *view);
      idle.result != StepResult::kPlanned)
    return idle;
  const Instant now = currentTime();
  const auto tooMany =
      paceAgainst({}, call.acting.journal.since(now - std::chrono::hours(1)), call.acting.settings.limits, now);
  if (tooMany && !call.step.forced) return {StepResult::kRefused, *tooMany};
  if (call.step.kind == StepKind::kReplaceNode) return deleteNodeClaim(call, view->node);
  if (!call.performs()) return {};
  const auto asked = askSiteToRepair(call, view->node);
  return asked ? StepOutcome{StepResult::kDone} : StepOutcome{StepResult::kFailed, asked.error().message};
}

}  // namespace inquest
