#pragma once

#include "kubernetes/workload.h"
#include "server/site.h"

namespace inquest {

/// The run's objects as they were when its pods ended, or are now. Only its owner is asked of the cluster, and its
/// recent past if the server was away.
WorkloadObjects recallWorkload(Site& site, const RunRecord& run, Instant now);

/// When the pod, or its container's last instance, ended; else now.
Instant momentOf(const Json& pod, Instant now);
/// The node that had the name when the pod started; null if none is known.
Json machineOf(Site& site, const Json& pod);

}  // namespace inquest
