#pragma once

#include <set>
#include <string>

#include "base/json.h"
#include "os/service_client.h"

namespace inquest {

/// A run's devices, by whichever of these is known first.
struct GpuSelection {
  std::set<std::string> uuids;
  std::string space;
  std::set<std::string> pods;
  std::set<std::string> nodes;
};

/// dcgm-exporter's raw samples of Xids, uncorrectable errors, row remapping and framebuffer use, as an answer of
/// Prometheus's query API. It sets `warning` if an answer has one, as when Thanos could not reach one of its stores.
Result<Json> fetchGpuSeries(const ServiceClient& prometheus, const GpuSelection& gpus, Instant from, Instant to,
                            std::string& warning);

}  // namespace inquest
