#pragma once

#include <span>

#include "base/json.h"
#include "model/fleet.h"

namespace inquest {

/// What the attempts cost between two times: a report's `totals`, `lost` and `idle`. They are in the order of their
/// runs and starts.
JsonObject lossesOf(std::span<const PastAttempt> attempts, Instant from, Instant to);

/// From each failure to the start of its run's next attempt.
std::vector<Duration> restartTimesOf(std::span<const PastAttempt> attempts);

/// Their count, median and 90th percentile.
JsonObject timesAsJson(std::vector<Duration> times);

}  // namespace inquest
