#pragma once

#include "base/result.h"
#include "fleet/counts.h"

// Each takes attempts in the order of their runs and starts.
namespace inquest {

/// inquest.suspects/v1
JsonObject findSuspects(std::span<const PastAttempt> attempts, std::string_view source);

/// inquest.counts/v1
Result<JsonObject> countsFor(std::span<const PastAttempt> attempts, Facet facet, const std::string& name);

}  // namespace inquest
