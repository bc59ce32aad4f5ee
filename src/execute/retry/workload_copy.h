#pragma once

#include "base/json.h"
#include "model/action.h"
#include "model/retry.h"

// Making the object that takes an original's place. Nothing here calls the cluster.
namespace inquest {

constexpr std::string_view kLineageAnnotation = "inquest/lineage";
/// The UID of the workload that it is a copy of.
constexpr std::string_view kOriginalAnnotation = "inquest/copy-of";
/// The UID of the first of them all, as a label.
constexpr std::string_view kOriginLabel = "inquest/origin";
/// An annotation until it is started, and a pod's gate. Without it, a suspension is somebody else's.
constexpr std::string_view kAwaitsStart = "inquest/awaits-start";

bool isManagedByKueue(const Json& workload);
/// "job/train".
std::string targetOfWorkload(const Json& workload);
Lineage lineageOfWorkload(const Json& workload);

/// The same for everyone who retries this original, so that only one copy can be made.
std::string nameOfCopy(const Json& original);

struct WorkloadCopy {
  Json object;
  std::vector<Change> changes;
};

/// It is suspended or gated. `admission` is Kueue's Workload for the original, or null.
Result<WorkloadCopy> copyWorkload(const Json& original, const Json& admission, const Adaptation& adaptation,
                                  const Lineage& lineage, const std::string& container);

}  // namespace inquest
