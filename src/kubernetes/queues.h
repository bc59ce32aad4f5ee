#pragma once

#include "kubernetes/workload.h"

namespace inquest {

inline std::optional<ApiResource> kueueResource(const Cluster& cluster, std::string_view plural) {
  return cluster.discovery.find("kueue.x-k8s.io", plural);
}

/// Kueue's Workloads of the run, with their LocalQueue and ClusterQueue. None if the cluster has no Kueue.
std::vector<Json> findQueueObjects(const Cluster& cluster, WorkloadObjects& objects);

/// Karpenter's NodePools, and the events of the NodeClaims that it made for the pods.
std::vector<Json> findAutoscalerObjects(const Cluster& cluster, WorkloadObjects& objects);

}  // namespace inquest
