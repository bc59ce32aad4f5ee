#pragma once

#include "kubernetes/workload.h"

namespace inquest {

/// Reads back what Kubernetes erases when a pod ends or is deleted: its last state, its devices' health, and its
/// claims' allocation. That works until etcd is compacted, which is after 5 to 10 minutes.
void recoverPast(const Cluster& cluster, WorkloadObjects& objects);

/// A driver takes a faulty device out of its slice, and the UUID with it. This reads the slice from before.
void recoverWithdrawnDevices(const Cluster& cluster, WorkloadObjects& objects);

/// Whether the pod held devices through a claim whose allocation is not among the objects.
bool lacksAllocation(const Json& pod, const std::vector<Json>& claims);

/// Keeps, of a pod's revisions in any order, the latest and the one that tells most of its devices' health.
void addRevision(PodRecord& record, Json revision);

}  // namespace inquest
