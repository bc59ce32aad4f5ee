#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "execute/capacity/capacity_steps.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "remedy/attention.h"
#include "slurm/slurm_client.h"
#include "store/incident_json.h"

namespace inquest {
namespace {

std::string describeSelector(const DraName& name) {
  return fmt::format("driver={} pool={} device={}", name.driver, name.pool, name.device);
}

std::string describeFault(const Fault& fault) {
  const bool namesDevice = fault.device.known() && fault.scheduler != Scheduler::kSlurm;
  return namesDevice ? fmt::format("{} on {}", fault.summary, identityOf(fault.device)) : fault.summary;
}

Step stepFor(StepKind kind, const Fault& fault, std::string subject, std::string why, const FixOptions& options) {
  const bool isForced = !options.forcedBecause.empty();
  std::string key = fmt::format("{}/{}/{}#{}", fault.node, nameOf(kind), subject,
                                fault.time ? formatRfc3339(*fault.time) : fault.rule);
  return {kind,
          fault.node,
          reasonFor(describeFault(fault)),
          isForced ? fmt::format("forced: {}; {}", options.forcedBecause, why) : std::move(why),
          std::move(key),
          isForced,
          std::move(subject),
          JsonObject{{"fault", faultAsJson(fault)}}};
}

/// Nothing if the site has no way to do it, or none would help.
std::optional<StepKind> repairStepFor(const Fault& fault, const RepairSettings& settings) {
  const std::string_view action = repairActionFor(fault);
  const bool hasOwnWay = !settings.command.empty() || !settings.webhook.url.empty();
  if (action.empty()) return std::nullopt;
  if (settings.karpenter && fault.scheduler == Scheduler::kKubernetes && (action == "replace" || !hasOwnWay))
    return StepKind::kReplaceNode;
  return hasOwnWay ? std::optional(StepKind::kRepair) : std::nullopt;
}

class ExclusionPlanner {
 public:
  ExclusionPlanner(const Fault& fault, const FixOptions& options, const Acting& acting, Plan& plan)
      : fault_(fault),
        options_(options),
        acting_(acting),
        plan_(plan),
        // Whoever cannot look still gets a plan, whose first step then names the permission.
        view_(viewOfNode(fault.node, acting).value_or(NodeView())),
        repairs_(options.repairs && repairStepFor(fault, acting.settings.repair)) {}

  void addSteps() {
    const bool servesRules = acting_.cluster != nullptr && taintRulesResource(*acting_.cluster);
    // A device plugin would go on handing the device out.
    const bool rulesWork = servesRules && acceleratorCapacityOf(view_.node) == 0;
    const auto selector = rulesWork ? selectorFor(fault_.device, view_.devices) : std::nullopt;
    if (selector) {
      addTaint(*selector);
      if (repairs_) addCordon("no job may start there before the repair");
    } else if (const std::vector<Json> daemons = daemonsToRestart(); !daemons.empty()) {
      addRestarts(daemons);
    } else if (!fault_.device.known()) {
      addCordon("it is the whole node that is unfit");
    } else {
      addCordon(servesRules ? "no single DRA name stands for the device, so the node goes out whole"
                            : "the cluster serves no DeviceTaintRules, so the node goes out whole");
    }
    // A broken plugin or toolkit does no harm to the pods that have started.
    if (options_.evicts && (repairs_ || domainOf(fault_.cause) == Domain::kHardware)) addEvictions();
  }

 private:
  Step& add(StepKind kind, std::string subject, std::string why) {
    plan_.steps.push_back({stepFor(kind, fault_, std::move(subject), std::move(why), options_)});
    return plan_.steps.back().step;
  }

  Step& addForPod(StepKind kind, const Json& pod, std::string why) {
    Step& step = add(kind, fmt::format("pod/{}/{}", objectSpace(pod), objectName(pod)), std::move(why));
    step.isOptional = true;
    JsonObject& data = step.data.as_object();
    data["namespace"] = objectSpace(pod);
    data["pod"] = objectName(pod);
    data["uid"] = objectUid(pod);
    data["owner"] = textAt(ownerOf(pod), "uid");
    return step;
  }

  std::string taintText() const { return fmt::format("{}={}:NoSchedule", kHoldTaint, nameOf(fault_.cause)); }

  void addTaint(const DraName& selector) {
    add(StepKind::kTaintDevice, identityOf(fault_.device),
        "new claims then avoid it, and the node's other devices stay");
    if (view_.cordon() == nullptr && view_.ruleFor(fault_.device) == nullptr)
      plan_.changes.push_back({"DeviceTaintRule " + ruleNameFor(fault_),
                               {},
                               fmt::format("{} {}", describeSelector(selector), taintText())});
  }

  Step& addCordon(std::string why) {
    if (view_.cordon() == nullptr)
      plan_.changes.push_back({"Node " + fault_.node, {}, "unschedulable, with the taint " + taintText()});
    return add(StepKind::kCordon, {}, std::move(why));
  }

  /// Never the driver's pod, whose restart takes the GPUs from every job.
  std::vector<Json> daemonsToRestart() const {
    const bool isOfToolkit = fault_.cause == Cause::kContainerRuntime;
    if (!view_.isMachineOf(fault_) || (!isOfToolkit && fault_.cause != Cause::kDevicePlugin)) return {};
    std::vector<Json> pods;
    for (GpuDaemon& daemon : findGpuDaemons(acting_.cluster->api, fault_.node).value_or(std::vector<GpuDaemon>())) {
      const bool isInvolved = isOneOf(daemon.role, {"device_plugin", "dra_driver", "validator"}) ||
                              (isOfToolkit && daemon.role == "toolkit");
      if (isInvolved && textAt(ownerOf(daemon.pod), "kind") == "DaemonSet")
        pods.insert(daemon.role == "toolkit" ? pods.begin() : pods.end(), std::move(daemon.pod));
    }
    return pods;
  }

  void addRestarts(const std::vector<Json>& daemons) {
    const bool awaitsTaint =
        !std::ranges::all_of(daemons, [](const Json& pod) { return toleratesTaint(pod, kHoldTaint); });
    addCordon("no GPU pod can start there").data.as_object()["awaits_taint"] = awaitsTaint;
    for (const Json& pod : daemons) addForPod(StepKind::kRestartPod, pod, "its DaemonSet then starts it afresh");
    if (awaitsTaint)
      add(StepKind::kCordon, {}, "the taint comes last, since it would keep the new pods off the node").key += "/taint";
  }

  /// Nothing if Kubernetes does not say which devices it has.
  std::optional<bool> holdsDevice(const Json& pod) const {
    const auto selector = selectorFor(fault_.device, view_.devices);
    const auto claims = acting_.cluster->discovery.claims();
    std::optional<bool> holds;
    for (const std::string& name : claimsOf(pod)) {
      const Json claim = claims ? acting_.cluster->api.get({*claims, objectSpace(pod), name}).value_or(Json()) : Json();
      for (const Json& result : itemsAt(claim, "status.allocation.devices.results")) {
        const DraName given{textAt(result, "driver"), textAt(result, "pool"), textAt(result, "device")};
        const auto isIt = [&](const Device& device) {
          return device.dra && device.dra->namesSameDevice(given) && isSameHardware(device, fault_.device);
        };
        const bool isNamed = (selector && selector->namesSameDevice(given)) || std::ranges::any_of(view_.devices, isIt);
        holds = holds.value_or(false) || (isNamed && textAt(result, "adminAccess") != "true");
      }
    }
    for (const Json& container : itemsAt(pod, "status.containerStatuses")) {
      for (const Json& resource : itemsAt(container, "allocatedResourcesStatus")) {
        for (const Json& given : itemsAt(resource, "resources"))
          holds = holds.value_or(false) || isSameHardware(deviceOfPluginId(textAt(given, "resourceID")), fault_.device);
      }
    }
    return holds;
  }

  void addEvictions() {
    if (!view_.isMachineOf(fault_)) return;
    const auto work = findGpuWork(acting_.cluster->api, fault_.node);
    if (!work) {
      plan_.notes.push_back("No pod is evicted, since they could not be listed: " + work.error().message);
      return;
    }
    const bool takesAll = repairs_ || !fault_.device.known();
    for (const Json& pod : *work) {
      const std::optional<bool> holds = takesAll ? true : holdsDevice(pod);
      if (!holds)
        plan_.notes.push_back(fmt::format("{}/{} is not evicted, since the cluster does not say which GPU it has.",
                                          objectSpace(pod), objectName(pod)));
      if (holds.value_or(false))
        addForPod(StepKind::kEvict, pod, takesAll ? "it holds a GPU of the node" : "it holds the device");
    }
  }

  const Fault& fault_;
  const FixOptions& options_;
  const Acting& acting_;
  Plan& plan_;
  NodeView view_;
  bool repairs_;
};

}  // namespace

void addRepair(const Fault& fault, const FixOptions& options, const Settings& settings, Plan& plan) {
  const std::string_view action = repairActionFor(fault);
  if (fault.remedy == Remedy::kRepair && domainOf(fault.cause) == Domain::kHardware)
    plan.notes.push_back(fmt::format("It needs its vendor. This writes the ticket:\ninquest fix {} --ticket DIR",
                                     shellQuoted("node/" + fault.node)));
  if (!options.repairs) return;
  const auto kind = repairStepFor(fault, settings.repair);
  if (!kind) {
    plan.notes.emplace_back(action.empty() ? "No reset, reboot or new machine is known to help with this."
                                           : "No repair is asked for, since the settings name no way under `repair`.");
    return;
  }
  const bool isKarpenters = kind == StepKind::kReplaceNode;
  const std::string what =
      isKarpenters ? "its NodeClaim is deleted" : fmt::format("the site is asked to {} it", action);
  plan.steps.push_back({stepFor(*kind, fault, action == "reset" && !isKarpenters ? identityOf(fault.device) : "",
                                fmt::format("once the node's GPU work has ended, {}", what), options)});
}

Plan planExclusion(const Fault& fault, const FixOptions& options, const Acting& acting) {
  Plan plan{.target = "node/" + fault.node,
            .summary = fmt::format("{}: {}.", fault.node, describeFault(fault)),
            .run = fault.run,
            .revision = fault.revision};
  if (fault.scheduler == Scheduler::kSlurm) {
    const Step drain = stepFor(StepKind::kDrain, fault, {},
                               fmt::format("its own check fails; the remedy is {}", nameOf(fault.remedy)), options);
    plan.steps.push_back({drain, slurmFor(acting.settings).commandFor(drain)});
  } else {
    ExclusionPlanner(fault, options, acting, plan).addSteps();
  }
  addRepair(fault, options, acting.settings, plan);
  return plan;
}

void addTaintMoves(const NodeView& view, Plan& plan) {
  for (const ClusterHold& hold : view.holds) {
    const auto selector = newSelectorOf(hold, view.devices);
    if (!selector) continue;
    Step step = stepFor(
        StepKind::kMoveTaint, hold.fault, identityOf(hold.fault.device),
        isParked(*selector) ? "it is absent, and another device has its DRA name" : "its DRA name has changed", {});
    step.key += "/" + selector->device;
    plan.steps.push_back({std::move(step)});
    plan.changes.push_back(
        {"DeviceTaintRule " + hold.rule, describeSelector(hold.selector), describeSelector(*selector)});
  }
}

}  // namespace inquest
