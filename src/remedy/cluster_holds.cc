#include "remedy/cluster_holds.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "remedy/limits.h"

namespace inquest {
namespace {

constexpr std::string_view kParkedName = "inquest-absent-device";

std::string physicalUuidOf(const Device& device) {
  return lowerCased(device.parentUuid.empty() ? device.uuid : device.parentUuid);
}

/// The checks that would show it.
bool belongsToCheck(const Fault& fault, std::string_view check) {
  if (startsWithAny(fault.rule, {"xid.", "sxid.", "nvrm.", "amdgpu."})) return check == "kernel_log";
  if (fault.rule.starts_with("dcgm.")) return isOneOf(check, {"dcgm", "deep"});
  switch (fault.cause) {
    case Cause::kGpuMemory: return check == "gpu_memory";
    case Cause::kGpuLost: return isOneOf(check, {"gpu_count", "tpu_count"});
    case Cause::kGpuLink: return isOneOf(check, {"nvlink", "pcie"});
    case Cause::kGpuThermalPower: return check == "throttling";
    case Cause::kNetworkFabric: return check == "infiniband";
    case Cause::kHostHardware: return check == "kernel_log";
    case Cause::kFabricManager: return check == "fabric_manager";
    case Cause::kDriverMismatch:
    case Cause::kDriverMissing: return check == "gpu_driver";
    case Cause::kStorageIo: return check == "mounts";
    case Cause::kNodeConfig: return check.starts_with("site.");
    default: return check == "gpu_state";
  }
}

}  // namespace

std::string identityOf(const Device& device) {
  if (!device.uuid.empty()) return device.uuid;
  if (!device.pci.empty() || !device.dra) return device.pci;
  return fmt::format("{}/{}/{}", device.dra->driver, device.dra->pool, device.dra->device);
}

bool isSameHardware(const Device& a, const Device& b) {
  if (!a.known() || !b.known()) return a.known() == b.known();
  if (!a.uuid.empty() && lowerCased(a.uuid) == lowerCased(b.uuid)) return true;
  if (!physicalUuidOf(a).empty() && !physicalUuidOf(b).empty()) return physicalUuidOf(a) == physicalUuidOf(b);
  if (!a.pci.empty() && !b.pci.empty()) return a.pci == b.pci;
  return a.dra && b.dra && a.dra->namesSameDevice(*b.dra);
}

std::optional<DraName> selectorFor(const Device& device, std::span<const Device> published) {
  std::vector<DraName> names;
  bool isNameTaken = false;
  for (const Device& other : published) {
    if (!other.dra) continue;
    if (device.known() && isSameHardware(device, other)) names.push_back(*other.dra);
    isNameTaken = isNameTaken || (device.dra && device.dra->namesSameDevice(*other.dra));
  }
  if (names.empty() && device.dra)
    names.push_back(
        {device.dra->driver, device.dra->pool, isNameTaken ? std::string(kParkedName) : device.dra->device});
  // A selector with a part missing matches the devices of every node.
  if (names.size() != 1 || names.front().driver.empty() || names.front().pool.empty() || names.front().device.empty())
    return std::nullopt;
  return names.front();
}

bool isParked(const DraName& selector) { return selector.device == kParkedName; }

std::optional<std::string> capAgainst(const ClusterHold& wanted, std::span<const ClusterHold> others,
                                      std::span<const PoolMember> members, const Limits& limits) {
  const auto self = std::ranges::find(members, wanted.fault.node, &PoolMember::name);
  if (self == members.end()) return wanted.fault.node + " is in no pool, so no cap can be counted";
  std::map<std::string, size_t> sizes;
  size_t largest = 1;
  for (const PoolMember& member : members) {
    if (member.pool != self->pool) continue;
    sizes[member.name] = member.devices;
    largest = std::max(largest, member.devices);
  }
  size_t total = 0;
  // A node whose plugin is down offers nothing, and is no smaller for that.
  for (auto& [name, size] : sizes) {
    if (size == 0) size = largest;
    total += size;
  }

  std::map<std::string, size_t> held;
  size_t wholeNodes = 0;
  const auto add = [&](const ClusterHold& hold) {
    const auto size = sizes.find(hold.fault.node);
    if (size == sizes.end() || isParked(hold.selector)) return;
    wholeNodes += hold.isOfNode() ? 1U : 0U;
    held[size->first] = hold.isOfNode() ? size->second : std::min(held[size->first] + 1, size->second);
  };
  const auto devicesHeld = [&] {
    size_t sum = 0;
    for (const auto& [name, count] : held) sum += count;
    return sum;
  };
  std::ranges::for_each(others, add);
  const std::string pool = self->pool.empty() ? "its pool" : "the pool " + self->pool;
  if (wanted.isOfNode() && wholeNodes >= capOf(sizes.size(), limits))
    return fmt::format("inquest holds {} of the {} in {}, which is its cap (limits.held_percent)", wholeNodes,
                       counted(sizes.size(), "node"), pool);
  const size_t before = devicesHeld();
  add(wanted);
  const size_t cap = std::max(capOf(total, limits), largest);
  if (devicesHeld() <= cap) return std::nullopt;
  return fmt::format("inquest holds {} of the {} in {}, and {} more would pass its cap of {} (limits.held_percent)",
                     before, counted(total, "device"), pool, devicesHeld() - before, cap);
}

std::optional<std::string> paceAgainst(std::span<const Instant> holdsMade, std::span<const JournalEntry> journal,
                                       const Limits& limits, Instant now) {
  const Instant start = now - std::chrono::hours(1);
  const auto countDone = [&](std::initializer_list<std::string_view> actions) {
    return std::ranges::count_if(journal, [&](const JournalEntry& entry) {
      return entry.result == StepResult::kDone && entry.time > start && isOneOf(entry.action, actions);
    });
  };
  // The cluster shows others' holds too, and the journal those that a person has removed.
  const int64_t actions = std::max(std::ranges::count_if(holdsMade, [&](Instant time) { return time > start; }),
                                   countDone({"taint_device", "cordon"})) +
                          countDone({"repair", "replace_node"});
  if (actions < limits.actionsPerHour) return std::nullopt;
  return fmt::format("inquest has acted {} in the last hour (limits.actions_per_hour)",
                     counted(static_cast<size_t>(actions), "time"));
}

std::optional<Instant> acknowledgedUntil(const Fault& fault, std::span<const EndedHold> ended) {
  std::optional<Instant> latest;
  for (const EndedHold& hold : ended) {
    if (hold.wasOfNode || isSameHardware(hold.device, fault.device))
      latest = std::max(latest, std::optional(hold.time));
  }
  return latest;
}

std::optional<Duration> releaseDelayOf(const ClusterHold& hold, std::span<const EndedHold> ended, Duration base) {
  constexpr int64_t kMostEarlierHolds = 3;
  const int64_t earlier = std::ranges::count_if(ended, [&](const EndedHold& other) {
    return other.time > hold.since - std::chrono::weeks(1) && isSameHardware(other.device, hold.fault.device);
  });
  if (hold.isForced || earlier >= kMostEarlierHolds) return std::nullopt;
  return base * static_cast<int64_t>(1U << static_cast<unsigned>(earlier));
}

void dropUnnamedRepeats(std::vector<Fault>& faults) {
  const std::vector<Fault> all = faults;
  std::erase_if(faults, [&](const Fault& fault) {
    return !fault.device.known() && std::ranges::any_of(all, [&](const Fault& other) {
      return other.device.known() && other.node == fault.node && other.cause == fault.cause;
    });
  });
}

bool canClearByItself(const Fault& fault) {
  return domainOf(fault.cause) != Domain::kHardware || fault.cause == Cause::kGpuThermalPower ||
         fault.cause == Cause::kNetworkFabric ||
         isOneOf(fault.rule, {"nvidia.nvlink_down", "check.too_few_gpus", "check.too_few_tpus", "check.gpu_missing"});
}

bool isSilenced(const Fault& fault, std::span<const Silence> silences, Instant now) {
  return std::ranges::any_of(silences, [&](const Silence& silence) {
    return silence.until > now && (silence.check.empty() || belongsToCheck(fault, silence.check));
  });
}

std::string_view repairActionFor(const Fault& fault) {
  if (fault.remedy == Remedy::kRepair) return "replace";
  if (fault.remedy < Remedy::kReset) return {};
  return fault.remedy == Remedy::kReset && fault.device.known() ? "reset" : "reboot";
}

}  // namespace inquest
