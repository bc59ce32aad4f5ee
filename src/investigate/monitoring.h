#pragma once

#include "investigate/gather.h"
#include "prometheus/gpu_series.h"

// What a site's Prometheus and Loki add to a run that has been judged once.

namespace inquest {

/// The series of the run's devices, and the kernel lines of its nodes, around its end. Nothing is asked that was not
/// configured.
Sources fetchMonitoring(const Report& report, const Settings& settings, Instant now);

Result<std::string> fetchPodLogFromLoki(const Settings& settings, const std::string& space, const std::string& pod,
                                        Instant from, Instant to);

GpuSelection gpusOfReport(const Report& report);

}  // namespace inquest
