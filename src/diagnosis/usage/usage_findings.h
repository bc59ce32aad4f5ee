#pragma once

#include <optional>
#include <vector>

#include "model/remarks.h"
#include "model/rule.h"
#include "model/usage.h"

namespace inquest {

/// In the order of time. A steady run has none.
std::vector<Slowdown> findSlowdowns(const Usage& usage);

/// Idle GPUs, over-sized requests, and memory that grows toward its limit, each with a suggested request in the
/// scheduler's own terms. The caller adds the citation. A run that failed early shows nothing of what it would have
/// needed.
std::vector<Note> adviseOnUsage(const Usage& usage, std::optional<Scheduler> scheduler, bool hasEnded,
                                bool hasFailed = false);

}  // namespace inquest
