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

/// From the gRPC service of a workload on this host. `hasTwoDevicesPerChip` is what the bus says.
Result<TpuChips> askLibtpu(int port, bool hasTwoDevicesPerChip, Duration patience);
/// From the metrics of GKE's device plugin.
Result<TpuChips> askTpuPlugin(const std::string& url, Duration patience);

}  // namespace inquest
