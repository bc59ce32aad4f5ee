#pragma once

#include <span>

#include "kubernetes/workload.h"

// Kubernetes keeps word of troubles that have passed, or that came too late to matter. None of it may blame a node.

namespace inquest {

/// False for no pod, and for an outage of its node that the pod has outlived.
bool stillBearsOn(const Json& event, const Json* pod);

/// The nodes' events from around the run's end. With no end, those of the nodes that are still not ready.
std::vector<Json> standingEventsOf(const WorkloadObjects& objects, const std::set<std::string>& nodes,
                                   std::optional<Instant> end);

/// A kubelet that reported its pods' ends was alive then. What became of it later, as when an autoscaler removes the
/// empty node, is not the cause.
void dropLaterOutages(std::span<const PodRecord> pods, std::vector<Json>& nodes, std::vector<Json>& events);

}  // namespace inquest
