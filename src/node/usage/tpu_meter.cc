#include "node/usage/tpu_meter.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"

namespace inquest {
namespace {

struct TpuGeneration {
  std::string_view pciDevice;
  std::string_view model;
  bool hasTwoDevicesPerChip = false;
};

constexpr auto kTpuGenerations = std::to_array<TpuGeneration>({{"0x0027", "TPU v2 or v3", true},
                                                               {"0x005e", "TPU v4"},
                                                               {"0x0062", "TPU v5p"},
                                                               {"0x0063", "TPU v5e"},
                                                               {"0x006f", "TPU v6e"},
                                                               {"0x0076", "TPU 7x", true}});

std::vector<int> libtpuPortsOfEnvironment() {
  std::vector<int> ports;
  for (const std::string_view word : split(environmentVariable("TPU_RUNTIME_METRICS_PORTS"), ',')) {
    if (const auto port = parseInteger(trim(word)); port > 0 && port <= UINT16_MAX)
      ports.push_back(static_cast<int>(*port));
  }
  return ports;
}

bool hasTpuOpen(const SystemTree& tree, pid_t pid) {
  const std::string folder = fmt::format("/proc/{}/fd/", pid);
  return std::ranges::any_of(tree.names(folder), [&](const std::string& number) {
    std::error_code ignored;
    const std::string file = std::filesystem::read_symlink(tree.pathOf(folder + number), ignored);
    return startsWithAny(file, {"/dev/accel", "/dev/vfio/"}) && isDigit(file.back());
  });
}

}  // namespace

TpuMeter::TpuMeter(const RecordSettings& settings, const SystemTree& tree, const std::vector<std::string>& onBus)
    : url_(settings.tpuUrl), ports_(settings.tpuPorts.empty() ? libtpuPortsOfEnvironment() : settings.tpuPorts) {
  constexpr int kUsualPort = 8431;
  if (onBus.empty()) return;
  if (ports_.empty()) ports_.push_back(kUsualPort);
  const auto* generation =
      std::ranges::find(kTpuGenerations, tree.text(onBus.front() + "/device"), &TpuGeneration::pciDevice);
  if (generation == kTpuGenerations.end()) return;
  model_ = generation->model;
  hasTwoDevicesPerChip_ = generation->hasTwoDevicesPerChip;
}

const TpuMeter::Look& TpuMeter::look() {
  constexpr Duration kPatience = std::chrono::seconds(2);
  if (look_) return *look_;
  look_.emplace();
  const auto take = [&](Result<TpuChips> chips) {
    if (chips) {
      look_->chips.merge(*chips);
    } else {
      look_->problems.push_back(chips.error().message);
    }
  };
  if (!url_.empty()) {
    take(askTpuPlugin(url_, kPatience));
  } else {
    for (const int port : ports_) take(askLibtpu(port, hasTwoDevicesPerChip_, kPatience / std::ssize(ports_)));
  }
  return *look_;
}

void TpuMeter::add(const SystemTree& processes, const SampleTarget& target, const std::string& node, bool& isHeld,
                   UsageSample& sample) {
  if (url_.empty() && ports_.empty()) return;
  const bool isByPod = !url_.empty() && !target.pod.empty();
  // libtpu answers for whichever workload has the chips, and that need not be this run.
  isHeld = isHeld ||
           (!isByPod && std::ranges::any_of(sample.processes, [&](pid_t pid) { return hasTpuOpen(processes, pid); }));
  if (!isByPod && !isHeld && !target.isInside) return;
  bool hasChips = false;
  for (const auto& [number, chip] : look().chips) {
    if (isByPod && (chip.pod != target.pod || (!target.space.empty() && chip.space != target.space))) continue;
    hasChips = true;
    isHeld = isHeld || isByPod || target.isScheduled;
    const Device device{.index = number, .model = chip.model.empty() ? model_ : chip.model};
    sample.devices.push_back({node, device, isHeld});
    addGauges(sample, {.scope = Measures::kDevice, .node = node, .device = deviceKey(device)}, chip.gauges);
  }
  // Most of a node's pods have no chip. Of several ports, those of processes that were never started stay silent.
  if (hasChips || (!isHeld && !target.isInside && look().problems.empty())) return;
  sample.absent.push_back(
      {"tpu", look().problems.empty() ? "the device plugin lists no chip for this pod" : look().problems.front()});
}

}  // namespace inquest
