#pragma once

#include "execute/retry/original_workload.h"
#include "remedy/ladder.h"

// What the cluster could give a workload.
namespace inquest {

/// The largest node's memory, of those that the pod may use. Nothing if that is unknown, or an autoscaler may add
/// larger ones.
std::optional<int64_t> mostMemoryFor(const Cluster& cluster, const Json& pod);

/// Nothing unless a pod of it waits for a node, or it waits in a queue with none.
std::optional<WaitFacts> waitFactsOf(const Cluster& cluster, const OriginalWorkload& original,
                                     const RetrySubject& subject, Instant now);

}  // namespace inquest
