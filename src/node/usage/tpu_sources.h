#pragma once

#include "node/usage/gauges.h"

namespace inquest {

struct TpuChip {
  std::string model;
  /// The pod that holds it, as GKE says.
  std::string space;
  std::string pod;
  Gauges gauges;
};

/// By the chip's number.
using TpuChips = std::map<int, TpuChip>;

/// Without the times that curl puts into its errors, so that an absence reads the same from sample to sample.
inline std::string steadyReason(const Error& error) {
  return error.message.starts_with("Failed to connect") ? "no connection"
                                                        : error.message.substr(0, error.message.find(" after "));
}

/// From the gRPC service of a workload on this host. `hasTwoDevicesPerChip` is what the bus says.
Result<TpuChips> askLibtpu(int port, bool hasTwoDevicesPerChip, Duration patience);
/// One of its answers, by the number of the device or chip.
Result<std::map<int, double>> parseLibtpuMetric(const std::string& answer);
/// From the metrics of GKE's device plugin.
Result<TpuChips> askTpuPlugin(const std::string& url, Duration patience);
Result<TpuChips> parseTpuPlugin(std::string_view metrics);

}  // namespace inquest
