#pragma once

#include <span>

#include "base/json.h"
#include "model/usage.h"

namespace inquest {

/// inquest.series/v1: a chart for each metric. An absence is left out where the metric has samples after all.
Json usageAsCharts(const Usage& usage, std::span<const Absence> absent);

}  // namespace inquest
