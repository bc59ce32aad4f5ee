#include "execute/capacity/cluster_by_hand.h"

#include <set>

#include <fmt/format.h>

#include "execute/capacity/capacity.h"
#include "execute/capacity/capacity_steps.h"
#include "execute/capacity/release_plan.h"
#include "investigate/live_targets.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "remedy/attention.h"
#include "store/file_journal.h"
#include "store/state_json.h"

namespace inquest {
namespace {

/// Makes the plan with the cluster at hand, and previews or applies it.
template <typename MakePlan>
Result<Plan> actOnCluster(const ActionRequest& request, const Settings& settings, MakePlan makePlan) {
  const auto cluster = Cluster::open(settings.kubernetes);
  if (!cluster) return tl::unexpected(cluster.error());
  FileJournal journal(settings);
  const Acting acting{settings, cluster->get(), journal, loginName()};
  return makePlan(acting).map([&](Plan plan) {
    plan.target = request.target;
    if (!plan.refusal.empty()) {
      plan.refusal += kHowToOverrule;
    } else if (request.apply) {
      applyPlanPatiently(plan, acting);
    } else {
      previewPlan(plan, acting);
    }
    return plan;
  });
}

FixOptions optionsOf(const ActionRequest& request) { return {request.evicts, request.repairs, request.reason}; }

Fault faultOnOperatorsWord(const std::string& node, const Device& device, const ActionRequest& request) {
  return {.node = node,
          .device = device,
          .rule = "forced",
          .summary = reasonFor(request.reason).substr(kReasonPrefix.size() + 1),
          .time = currentTime()};
}

Result<Device> deviceCalled(const std::string& name, const NodeView& view) {
  for (const Device& device : view.devices) {
    if (isDeviceNamed(device, name)) return device;
  }
  return failure(fmt::format("--device: {} publishes no device '{}' through DRA", objectName(view.node), name));
}

/// One plan for all of them, with the repair of the gravest at its end.
Plan planExclusions(const std::vector<Fault>& faults, const FixOptions& options, const Acting& acting) {
  Plan whole;
  for (const Fault& fault : faults) {
    const bool isGravest = &fault == &faults.front();
    Plan plan = planExclusion(fault, {options.evicts, options.repairs && isGravest, options.forcedBecause}, acting);
    whole.summary += (isGravest ? "" : " ") + plan.summary;
    // A cordon covers the other faults.
    const auto isCordon = [](const PlannedStep& planned) { return planned.step.kind == StepKind::kCordon; };
    if (std::ranges::any_of(whole.steps, isCordon)) continue;
    std::ranges::move(plan.steps, std::back_inserter(whole.steps));
    std::ranges::move(plan.changes, std::back_inserter(whole.changes));
    for (std::string& note : plan.notes) {
      if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(std::move(note));
    }
  }
  return whole;
}

Result<Plan> planForNode(const std::string& node, const ActionRequest& request, const Acting& acting) {
  const auto found =
      investigateClusterNode({.settings = acting.settings, .wantsBundle = true, .probe = request.probe}, node);
  if (!found) return tl::unexpected(found.error());
  const auto view = viewOfNode(node, acting);
  if (!view) return failure(fmt::format("node/{}: {}", node, view.error().message));
  const Report& report = found->reports.front();
  std::vector<Fault> faults = provenFaultsIn(report, found->bundle.value_or(Bundle()), acting.settings);
  std::erase_if(faults, [&](const Fault& fault) {
    if (!request.device.empty()) return !isDeviceNamed(fault.device, request.device);
    return fault.node != node || (request.force && fault.device.known());
  });
  if (faults.empty() && (request.force || !request.device.empty())) {
    const auto device = request.device.empty() ? Device() : deviceCalled(request.device, *view);
    if (!device) return tl::unexpected(device.error());
    if (request.force) faults.push_back(faultOnOperatorsWord(node, *device, request));
  }
  Plan plan = planExclusions(faults, optionsOf(request), acting);
  Plan moves;
  addTaintMoves(*view, moves);
  plan.steps.insert(plan.steps.begin(), moves.steps.begin(), moves.steps.end());
  plan.changes.insert(plan.changes.begin(), moves.changes.begin(), moves.changes.end());
  if (!plan.steps.empty()) return plan;
  if (domainOf(report.verdict.cause) <= Domain::kPlatform && request.device.empty()) {
    plan.refusal = fmt::format("{} shows '{}', which is not proof of a fault that no program can cause", node,
                               report.verdict.title);
    return plan;
  }
  plan.summary = fmt::format("Nothing that was read of {} shows a fault, so there is nothing to fix.",
                             request.device.empty() ? node : request.device);
  for (const Gap& gap : found->gaps) plan.notes.push_back(fmt::format("Not seen: {}: {}", gap.what, gap.why));
  return plan;
}

}  // namespace

Result<Plan> fixClusterNode(const std::string& node, const ActionRequest& request, const Settings& settings) {
  return actOnCluster(request, settings, [&](const Acting& acting) { return planForNode(node, request, acting); });
}

Result<Plan> fixClusterRun(const Investigation& found, const ActionRequest& request, const Settings& settings) {
  return actOnCluster(request, settings, [&](const Acting& acting) -> Result<Plan> {
    const Report& report = found.reports.front();
    const Verdict& verdict = report.verdict;
    auto fault = found.bundle ? provenFaultOf(report, *found.bundle, acting) : std::nullopt;
    if (!fault && request.force) {
      fault = faultOnOperatorsWord(verdict.node, verdict.cause <= Cause::kGpuUnhealthy ? verdict.device : Device(),
                                   request);
      fault->cause = verdict.cause;
    }
    if (fault) return planExclusion(*fault, optionsOf(request), acting);
    return Plan{.refusal = fmt::format("neither {} nor its driver shows a fault that no program can cause, and a job's "
                                       "output takes no capacity away",
                                       verdict.node)};
  });
}

Result<Plan> releaseClusterNode(const std::string& node, const ActionRequest& request, const Settings& settings) {
  return actOnCluster(request, settings, [&](const Acting& acting) {
    return planRelease(node, {request.device, request.probe, request.reason}, acting);
  });
}

Result<void> silenceClusterNode(const std::string& node, const Silence& silence, const Settings& settings) {
  const auto api = ApiClient::connect(settings.kubernetes);
  if (!api) return tl::unexpected(api.error());
  const auto withSilence = [&](const Json& object) {
    std::vector<Silence> silences = silencesOf(parseJson(entryAt(object, "metadata.annotations", kSilencesAnnotation)));
    std::erase_if(silences, [&](const Silence& old) { return old.check == silence.check; });
    if (silence.until > currentTime()) silences.push_back(silence);
    const Json text = silences.empty() ? Json() : Json(packJson(silencesAsJson(silences)));
    return JsonObject{{"metadata", JsonObject{{"annotations", JsonObject{{kSilencesAnnotation, text}}}}}};
  };
  return (*api)
      ->get({nodesResource(), {}, node})
      .and_then([&](const Json& object) { return changeNode(**api, object, withSilence, Trial::kReal); })
      .map_error([&](const ApiError& error) { return Error{fmt::format("node/{}: {}", node, error.message)}; });
}

void addClusterStatus(FleetStatus& status, const Settings& settings) {
  const auto addGap = [&](const std::string& why) { status.gaps.push_back({"What is held out of Kubernetes", why}); };
  const auto cluster = Cluster::open(settings.kubernetes);
  if (!cluster) {
    addGap(cluster.error().message);
    return;
  }
  std::set<std::string> present;
  const auto noteNode = [&](const Json& node) {
    const std::string name = objectName(node);
    if (!present.insert(name).second) return false;
    for (Silence& silence : silencesOf(parseJson(entryAt(node, "metadata.annotations", kSilencesAnnotation))))
      status.silences.emplace_back(name, std::move(silence));
    return false;
  };
  const auto holds = (*cluster)->api.list({nodesResource()}, {}, noteNode).and_then([&](const ApiList&) {
    return listHolds(**cluster);
  });
  if (!holds) addGap(holds.error().message);
  for (const ClusterHold& hold : holds.value_or(std::vector<ClusterHold>())) {
    const Fault& fault = hold.fault;
    NodeStatus held{.name = fault.node, .isOut = true, .reason = reasonFor(fault.summary), .since = hold.since};
    if (hold.isOfNode()) {
      held.state = "cordoned";
      status.held.push_back(std::move(held));
    } else {
      held.state = present.contains(fault.node) && !isParked(hold.selector) ? "tainted" : "gone";
      status.heldDevices.emplace_back(identityOf(fault.device), std::move(held));
    }
  }
}

}  // namespace inquest
