#pragma once

#include "kubernetes/workload.h"
#include "server/site.h"

namespace inquest {

/// The run's objects as they were when its pods ended, or are now. Only its owner is asked of the cluster, and its
/// recent past if the server was away.
WorkloadObjects recallWorkload(Site& site, const RunRecord& run, Instant now);

/// When the pod, or its container's last instance, ended; else now.
Instant momentOf(const Json& pod, Instant now);
/// The UID of the machine that had the node's name when the pod started; empty if none is known.
std::string machineOf(Site& site, const Json& pod);

}  // namespace inquest
