#pragma once

#include "node/usage/gauges.h"

namespace inquest {

constexpr std::string_view kNotReportedByGpu = "the GPU does not report it";

struct GpuReading {
  Device device;
  /// Of /dev/nvidiaN.
  std::optional<int> minor;
  /// Other ids that stand for it: those of its MIG instances, or ROCm's.
  std::vector<std::string> aliases;
  /// To this process.
  bool isAccessible = true;
  Gauges gauges;
  /// Bytes by process, where the driver gives them. Nothing if it gives no list.
  std::optional<std::map<pid_t, std::optional<double>>> processes;
};

/// One vendor's GPUs at one time, in the order in which its runtime counts them.
struct GpuLook {
  std::vector<GpuReading> gpus;
  /// Why nothing, or not every GPU, was measured.
  std::string problem;
  bool isInstalled = true;
  /// This process was given some of the node's GPUs, and can use no other.
  bool isConfined = false;
  std::vector<XidEvent> xids;
};

}  // namespace inquest
