#pragma once

#include <span>

#include "model/usage.h"
#include "prometheus/gpu_series.h"

namespace inquest {

/// Adds dcgm-exporter's series of the run's GPUs to the grid, and the devices. Gives what it could not add.
std::vector<Absence> addGpuUsage(const ServiceClient& prometheus, const GpuSelection& gpus, Usage& grid);

/// In each query, {nodes} and {pods} become patterns for =~, and {namespace} and {job} texts.
std::vector<Absence> addSiteUsage(const ServiceClient& prometheus, std::span<const SiteSeries> queries,
                                  const GpuSelection& place, const std::string& job, Usage& grid);

}  // namespace inquest
