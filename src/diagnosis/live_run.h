#pragma once

#include <span>

#include "diagnosis/attempt.h"
#include "model/report.h"
#include "rules/rule_set.h"

namespace inquest {

/// The log that holds a look at the live run, or null.
const Log* lookAmong(std::span<const Log* const> logs);

/// Adds what only the present shows: a stall, a long wait, restarts, and the look's own remarks.
void addLiveChecks(Report& report, const Attempt& attempt, const Log& looked, const RuleSet& rules, Clocks& clocks);

/// Adds what documents say beside the verdict: health changes and memory peaks, and for a wait, queues and pools.
void addContext(Report& report, std::span<const Log* const> logs);

}  // namespace inquest
