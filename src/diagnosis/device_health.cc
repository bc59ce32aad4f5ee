#include "diagnosis/device_health.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

bool allHealthy(const Report& report, const Attempt& attempt, const Inventory& inventory) {
  size_t devices = 0;
  for (const HeldDevice& held : attempt.held) {
    if (held.report == nullptr ? !inventory.wasSeenHealthy(held) : held.report->health != DeviceHealth::kHealthy)
      return false;
    ++devices;
  }
  // A record from one node says nothing of the others.
  const auto isUnrecorded = [](const Allocation& place) { return place.pod.empty() && place.devices.empty(); };
  if (devices > 0) return !attempt.held.front().pod.empty() || std::ranges::none_of(report.allocation, isUnrecorded);
  if (report.allocation.empty())
    return report.run.state == RunState::kUnknown && attempt.progress.advance == 0 && inventory.allSeenHealthy();
  return std::ranges::all_of(report.allocation, [&](const Allocation& place) {
    return !place.devices.empty() && std::ranges::all_of(place.devices, [&](const Device& device) {
      return inventory.wasSeenHealthy({place.node, device});
    });
  });
}

const DraDriver* driverOf(const Attempt& attempt, const RuleSet& rules) {
  return attempt.held.empty() || !attempt.held.front().device.dra
             ? nullptr
             : rules.draDriver(attempt.held.front().device.dra->driver);
}

std::string whyHealthIsUnknown(const Attempt& attempt, const Workload& pod, const DraDriver* driver,
                               const std::string& onThisCluster) {
  const bool isReported =
      std::ranges::any_of(attempt.held, [](const HeldDevice& held) { return held.report != nullptr; });
  if (driver != nullptr && !driver->healthService) {
    return fmt::format("{} has no health service, so the kubelet cannot know it", driver->name);
  }
  if (isReported)
    return "it is Unknown: the driver's reports timed out, or it has no health service. That is not a fault";
  if (!onThisCluster.empty()) return onThisCluster;
  if (pod.claims.empty())
    return "a device plugin's health, and which GPU it gave, are in the pod only with the ResourceHealthStatus gate "
           "(on from 1.36)";
  if (pod.state == RunState::kFailed || pod.state == RunState::kSucceeded)
    return "the kubelet erases DRA health when a pod ends";
  return "DRA health needs Kubernetes 1.34 with the ResourceHealthStatus gate, and for a claim from a template 1.35";
}

void addAllocationGaps(Report& report, const Attempt& attempt, const Workload& pod, const RuleSet& rules) {
  const std::string inSpace = pod.space.empty() ? "" : " -n " + shellQuoted(pod.space);
  if (!pod.claims.empty() &&
      std::ranges::none_of(attempt.held, [](const HeldDevice& held) { return held.device.known(); })) {
    report.gaps.push_back(
        {"The devices of " + pod.pod,
         "its claim's allocation is not in the evidence; Kubernetes clears it when the pod ends",
         fmt::format("kubectl get resourceclaim{} {} -o yaml", inSpace, shellQuoted(pod.claims.front()))});
  }
  const auto unnamed = std::ranges::find_if(attempt.held, [](const HeldDevice& held) {
    return held.device.dra && held.device.uuid.empty() && held.device.pci.empty();
  });
  if (unnamed == attempt.held.end()) return;
  const DraName& name = unnamed->device.dra.value();
  const std::string what = fmt::format("The UUID and address of {}/{}/{}", name.driver, name.pool, name.device);
  if (rules.draDriver(name.driver) == nullptr) {
    report.gaps.push_back({what, "no mapping is known for this driver; a rule file can add one under dra_drivers", {}});
  } else if (!rules.draDriver(name.driver)->pci.empty()) {
    report.gaps.push_back({what, "no ResourceSlice in the evidence lists it", "kubectl get resourceslices -o yaml"});
  }
}

}  // namespace

void reportDeviceHealth(Report& report, const Attempt& attempt, const Inventory& inventory, const RuleSet& rules,
                        const std::string& whyNoHealth) {
  if (report.deviceHealth == DeviceHealth::kUnknown && allHealthy(report, attempt, inventory))
    report.deviceHealth = DeviceHealth::kHealthy;
  const Cause cause = report.verdict.cause;
  const bool deviceIsInQuestion = cause == Cause::kDeviceError || cause == Cause::kKernelFault ||
                                  cause == Cause::kCollectiveTimeout || cause == Cause::kNoEvidence ||
                                  domainOf(cause) == Domain::kHardware;
  if (!deviceIsInQuestion) return;
  const DraDriver* driver = driverOf(attempt, rules);
  if (report.deviceHealth == DeviceHealth::kHealthy && domainOf(cause) != Domain::kHardware) {
    report.verdict.explanation += " The run's devices were reported healthy, so look at the application first. ";
    report.verdict.explanation +=
        driver != nullptr
            ? driver->detects
            : "A health report covers the faults that a driver watches for, and not wrong results or a slow link.";
  }
  const auto pod = std::ranges::find_if(attempt.records.members, [&](const CitedWorkload& member) {
    return member.workload->wasScheduled && (member.workload->asksForGpu || !member.workload->claims.empty());
  });
  if (pod == attempt.records.members.end()) return;
  addAllocationGaps(report, attempt, *pod->workload, rules);
  if (report.deviceHealth != DeviceHealth::kUnknown) return;
  const std::string node = report.verdict.node.empty() ? pod->workload->nodes.front() : report.verdict.node;
  report.gaps.push_back({"The health of the run's devices",
                         whyHealthIsUnknown(attempt, *pod->workload, driver, whyNoHealth) + "; ask the node instead",
                         "nvidia-smi -q -x > " + shellQuoted("nvidia-smi-" + node + ".xml")});
}

}  // namespace inquest
