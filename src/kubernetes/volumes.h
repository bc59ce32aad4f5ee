#pragma once

#include <span>

#include "kubernetes/workload.h"

namespace inquest {

/// How full the running pods' persistent volumes are, as a look lists them: from the kubelet's statistics, else from
/// `df` in the pod.
JsonArray measureVolumes(const ApiClient& api, std::span<const PodRecord> pods, Instant now, std::vector<Gap>& gaps);

/// Whether its storage class allows that. Nothing if the claim is null, or the class cannot be read.
std::optional<bool> canClaimGrow(const ApiClient& api, const Json& claim);

}  // namespace inquest
