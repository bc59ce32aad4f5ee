#include "diagnosis/pod_devices.h"

#include <map>
#include <set>

#include "base/text.h"

namespace inquest {
namespace {

using ClaimsByName = std::multimap<std::pair<std::string, std::string>, const Claim*>;

using MonitoredByPod = std::multimap<std::pair<std::string, std::string>, const PodDevice*>;

struct PodClaim {
  const Claim* claim = nullptr;
  const DraName* name = nullptr;
};

std::vector<PodClaim> claimedBy(const Workload& pod, const ClaimsByName& claims, const RuleSet& rules) {
  std::vector<PodClaim> claimed;
  for (const std::string& name : pod.claims) {
    const auto [first, last] = claims.equal_range({pod.space, name});
    for (auto entry = first; entry != last; ++entry) {
      const Claim& claim = *entry->second;
      // A claim that outlived its pod may since hold other devices, for another.
      if (!pod.uid.empty() && !claim.podUids.empty() &&
          std::ranges::find(claim.podUids, pod.uid) == claim.podUids.end())
        continue;
      for (const DraName& device : claim.devices) {
        const DraDriver* driver = rules.draDriver(device.driver);
        if (driver == nullptr || driver->accelerators) claimed.push_back({&claim, &device});
      }
    }
  }
  return claimed;
}

/// The device that a health report's id names: a plugin's UUID, "driver/pool/device", or a CDI name.
Device deviceOfReport(const HealthReport& report, const std::vector<PodClaim>& claimed) {
  const std::string& id = report.id;
  if (!report.resource.starts_with("claim:") && claimed.empty()) return deviceOfPluginId(id);
  if (const auto parts = split(id, '/'); parts.size() >= 3 && !contains(id, "=")) {
    const std::string pool =
        id.substr(parts.front().size() + 1, id.size() - parts.front().size() - parts.back().size() - 2);
    return {.dra = DraName{std::string(parts.front()), pool, std::string(parts.back()), {}}};
  }
  for (const auto& [claim, name] : claimed) {
    if (id.ends_with("=" + claim->uid + "-" + name->device) || id.ends_with("=" + name->device)) return {.dra = *name};
  }
  return claimed.size() == 1 ? Device{.dra = *claimed.front().name} : Device();
}

/// A pod of the same name may have come before or after, and the exporter notices a change a minute late.
bool isWithinLifeOf(const Workload& pod, const PodDevice& seen) {
  const bool isOfEarlier = seen.from < pod.start.face && seen.to < pod.start.face + std::chrono::minutes(1);
  return !isOfEarlier &&
         (pod.state == RunState::kRunning || !pod.end.known() || seen.from <= pod.end.face + std::chrono::seconds(1));
}

/// By an agent or by dcgm-exporter.
std::vector<Device> devicesSeenIn(const Workload& pod, const MonitoredByPod& monitored) {
  std::vector<Device> devices;
  if (pod.pod.empty()) return devices;
  std::ranges::transform(pod.devices, std::back_inserter(devices), &DeviceSighting::device);
  for (auto [seen, last] = monitored.equal_range({pod.space, pod.pod}); seen != last; ++seen) {
    if (pod.asksForGpu && pod.claims.empty() && isWithinLifeOf(pod, *seen->second))
      devices.push_back(seen->second->device);
  }
  return devices;
}

HeldDevice& holdOnce(std::vector<HeldDevice>& held, const Workload& pod, Device device, const Inventory& inventory) {
  LocatedDevice located = inventory.complete({pod.nodes.empty() ? "" : pod.nodes.front(), std::move(device)});
  const auto known = std::ranges::find_if(held, [&](const HeldDevice& other) {
    const Device& mine = located.device;
    return mine.dra && other.device.dra
               ? mine.dra->namesSameDevice(*other.device.dra)
               : mine.uuid == other.device.uuid && mine.pci == other.device.pci && !mine.dra && !other.device.dra;
  });
  return known != held.end() ? *known : held.emplace_back(HeldDevice{std::move(located), pod.pod});
}

int gravityOf(const HealthReport* report) {
  if (report == nullptr) return 0;
  if (report->health == DeviceHealth::kHealthy) return 1;
  return report->health == DeviceHealth::kUnknown ? 2 : 3;
}

}  // namespace

std::vector<HeldDevice> devicesOfPods(const RunRecords& records, std::span<const Log* const> logs,
                                      const Inventory& inventory, const RuleSet& rules) {
  ClaimsByName claims;
  MonitoredByPod monitored;
  for (const Log* log : logs) {
    for (const PodDevice& seen : log->podDevices) monitored.emplace(std::pair(seen.space, seen.pod), &seen);
    for (const Claim& claim : log->claims) claims.emplace(std::pair(claim.space, claim.name), &claim);
  }
  std::map<std::string, std::vector<HeldDevice>> byPod;
  for (const auto& [pod, log] : records.members) {
    std::vector<HeldDevice>& held = byPod[pod->pod];
    const auto hold = [&, workload = pod](Device device) -> HeldDevice& {
      return holdOnce(held, *workload, std::move(device), inventory);
    };
    for (const DeviceSighting& recorded : pod->pod.empty() ? pod->devices : std::vector<DeviceSighting>())
      held.push_back({inventory.complete({recorded.node, recorded.device})});
    for (Device& device : devicesSeenIn(*pod, monitored)) hold(std::move(device));
    const std::vector<PodClaim> claimed = claimedBy(*pod, claims, rules);
    for (const PodClaim& entry : claimed) hold({.dra = *entry.name});
    for (const HealthReport& report : pod->health) {
      if (!report.resource.starts_with("claim:") && !containsAny(report.resource, {"gpu", "tpu", "mig-"})) continue;
      HeldDevice& device = hold(deviceOfReport(report, claimed));
      if (gravityOf(&report) <= gravityOf(device.report)) continue;
      device.report = &report;
      device.reportLog = log;
    }
  }
  std::vector<HeldDevice> all;
  for (auto& [pod, held] : byPod) all.insert(all.end(), held.begin(), held.end());
  return all;
}

}  // namespace inquest
