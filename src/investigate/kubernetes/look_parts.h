#pragma once

#include <span>

#include "kubernetes/workload.h"

// The parts of a look that follow from objects. docs/bundle.md gives their fields.

namespace inquest {

/// What the cluster can report at all, so that an empty field is not taken for good news.
JsonObject telemetryOf(const Cluster& cluster, const WorkloadObjects& objects);
std::string describeTelemetry(const Json& telemetry);

/// Those that someone deleted while all was well.
JsonArray deletedPodsOf(std::span<const PodRecord> pods);
/// One of those that went unseen, if none is left alive.
JsonArray vanishedPodsOf(std::span<const PodRecord> pods);
/// What the unscheduled pods ask for.
JsonObject requestOf(const Json& pod, size_t waitingPods, std::span<const Json> claims);
JsonObject placementOf(const Cluster& cluster, std::span<const Json> pods, std::span<const Json> earlierPods);

}  // namespace inquest
