#pragma once

#include <span>

#include "kubernetes/workload.h"

namespace inquest {

/// A workload as the cluster has it now. A bare pod that was deleted is read from the API's past.
struct OriginalWorkload {
  ApiResource resource;
  WorkloadObjects objects;

  const Json& object() const { return objects.root; }
};

/// A pod or a Job stands for its topmost owner, as far as that is a workload.
ApiResult<OriginalWorkload> findOriginal(const Cluster& cluster, const std::string& space, const ApiResource& resource,
                                         const std::string& name);

/// Why one of its pods may still be running; empty if none can be. `heldNodes` are those of the failed attempt, which
/// the cluster no longer knows of a pod that is gone.
std::string whyPodsMayRun(const Cluster& cluster, const OriginalWorkload& original,
                          std::span<const std::string> heldNodes);
/// The same, or why its controller may make more.
std::string whyStillAlive(const Cluster& cluster, const OriginalWorkload& original,
                          std::span<const std::string> heldNodes);

/// A target that does the same work now, other than inquest's own copy of this one; empty if there is none.
ApiResult<std::string> findRival(const Cluster& cluster, const OriginalWorkload& original);

/// Kueue's Workload for it, or null.
Json admissionOf(const Cluster& cluster, const Json& workload);

/// The same for a pod that is submitted again, and not for another of a sweep.
std::string workOf(const Json& pod);

}  // namespace inquest
