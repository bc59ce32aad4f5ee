#include "execute/capacity/release_plan.h"

#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "investigate/live_targets.h"
#include "kubernetes/object_facts.h"
#include "remedy/attention.h"
#include "store/incident_json.h"

namespace inquest {
namespace {

std::string objectionOfProbe(const ClusterHold& hold, const Investigation& found) {
  const std::vector<BundledFile> none;
  Json probe;
  bool listsDevice = hold.fault.device.uuid.empty() || !hold.fault.device.parentUuid.empty();
  for (const BundledFile& file : found.bundle ? found.bundle->artifacts : none) {
    if (file.source == kLookFile) {
      const Json look = parseJson(file.text);
      if (!itemsAt(look, "probes").empty()) probe = itemsAt(look, "probes").front();
    }
    listsDevice = listsDevice ||
                  (file.source.ends_with("/probe/nvidia-smi-gpus.csv") && contains(file.text, hold.fault.device.uuid));
  }
  if (probe.is_null()) {
    const auto gap = std::ranges::find(found.gaps, "The probe of " + hold.fault.node, &Gap::what);
    return "the probe failed" + (gap == found.gaps.end() ? "" : ": " + gap->why);
  }
  if (textAt(probe, "nvidia_smi") != "answered") return "the probe got no answer from nvidia-smi";
  return listsDevice ? "" : "the probe does not see " + hold.fault.device.uuid;
}

/// Empty if its check passes.
std::string objectionToLifting(const ClusterHold& hold, const NodeView& view, const Investigation& found,
                               bool hasProbed, const Settings& settings) {
  const auto bearsOnIt = [&](const Device& device) {
    return hold.isOfNode() || !device.known() || isSameHardware(device, hold.fault.device);
  };
  const Report& report = found.reports.front();
  for (const Fault& fault : found.bundle ? provenFaultsIn(report, *found.bundle, settings) : std::vector<Fault>()) {
    if (bearsOnIt(fault.device)) return "it still shows a fault: " + fault.summary;
  }
  for (const Finding& finding : report.findings) {
    if (domainOf(finding.cause) <= Domain::kPlatform && bearsOnIt(finding.device))
      return "it still shows a fault: " + finding.summary;
  }
  if (!conditionHolds(view.node, "Ready")) return "the node is not Ready";
  if (hasProbed) return objectionOfProbe(hold, found);
  if (passingSince(view.node, hold)) return {};
  return "no check has passed since it was held out, and the lack of a fault is not a pass; add --probe pod, ssm or "
         "ssh";
}

PlannedStep stepToLift(const ClusterHold& hold, std::string why, const ReleaseOptions& options) {
  const Fault& fault = hold.fault;
  const std::string subject = hold.isOfNode() ? "" : identityOf(fault.device);
  return {{hold.isOfNode() ? StepKind::kUncordon : StepKind::kUntaintDevice, fault.node, reasonFor(fault.summary),
           std::move(why), fmt::format("{}/release/{}#{}", fault.node, subject, formatRfc3339(hold.since)),
           !options.forcedBecause.empty(), subject,
           JsonObject{{"fault", faultAsJson(fault)},
                      {"since", formatRfc3339(hold.since)},
                      {"was_forced", hold.isForced},
                      {"by_agent", options.probe.empty()}}}};
}

Change changeToLift(const ClusterHold& hold) {
  const std::string taint = fmt::format("{}={}:NoSchedule", kHoldTaint, nameOf(hold.fault.cause));
  if (hold.isOfNode())
    return {"Node " + hold.fault.node, (hold.madeCordon ? "unschedulable, with the taint " : "the taint ") + taint, {}};
  const DraName& name = hold.selector;
  return {"DeviceTaintRule " + hold.rule,
          fmt::format("driver={} pool={} device={} {}", name.driver, name.pool, name.device, taint),
          {}};
}

}  // namespace

bool isDeviceNamed(const Device& device, std::string_view name) {
  return device.known() && (lowerCased(name) == lowerCased(identityOf(device)) ||
                            (!device.pci.empty() && canonicalPci(name) == device.pci));
}

std::optional<Instant> passingSince(const Json& node, const ClusterHold& hold) {
  const Json& condition = conditionOf(node, "InquestFault");
  const auto since = instantAt(condition, "lastTransitionTime");
  // An agent that saw no fault before the hold shows nothing by seeing none now.
  const bool isNewer = since > std::chrono::floor<std::chrono::seconds>(hold.since);
  return textAt(condition, "status") == "False" && isNewer ? since : std::nullopt;
}

Result<Plan> planRelease(const std::string& node, const ReleaseOptions& options, const Acting& acting) {
  auto view = viewOfNode(node, acting);
  if (!view) return failure(fmt::format("node/{}: {}", node, view.error().message));
  if (view->node.is_null() && view->holds.empty()) return failure(fmt::format("node/{}: there is no such node", node));
  std::erase_if(view->holds, [&](const ClusterHold& hold) {
    return !options.device.empty() && !isDeviceNamed(hold.fault.device, options.device);
  });
  Plan plan{"node/" + node};
  if (view->holds.empty()) {
    plan.summary = fmt::format("inquest does not hold {} out, so there is nothing to release.",
                               options.device.empty() ? node : options.device + " on " + node);
    return plan;
  }
  std::optional<Investigation> found;
  std::vector<std::string> objections;
  for (const ClusterHold& hold : view->holds) {
    std::string why = "forced: " + options.forcedBecause;
    if (options.forcedBecause.empty() && !view->isMachineOf(hold.fault)) {
      why = "its machine has left the cluster";
    } else if (options.forcedBecause.empty()) {
      const Request request{.settings = acting.settings, .wantsBundle = true, .probe = options.probe};
      auto looked = found ? std::move(*found) : investigateClusterNode(request, node);
      if (!looked) return tl::unexpected(looked.error());
      const std::string objection = objectionToLifting(hold, *view, *looked, !options.probe.empty(), acting.settings);
      found = std::move(*looked);
      if (!objection.empty()) {
        objections.push_back(
            fmt::format("{} stays out, since {}", hold.isOfNode() ? node : identityOf(hold.fault.device), objection));
        continue;
      }
      why = options.probe.empty() ? "its agent's check passes" : "the probe finds no fault";
    }
    plan.steps.push_back(stepToLift(hold, std::move(why), options));
    plan.changes.push_back(changeToLift(hold));
  }
  if (plan.steps.empty()) {
    plan.refusal = fmt::to_string(fmt::join(objections, ". "));
  } else {
    plan.notes = std::move(objections);
  }
  return plan;
}

}  // namespace inquest
