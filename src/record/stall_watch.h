#pragma once

#include "readers/recorded/progress_series.h"

namespace inquest {

struct Stall {
  Instant since;
  std::string text;
};

/// A run has stalled when its steps have stopped for far longer than they ever did, and it prints nothing either. One
/// that has not shown three steps may be well, however silent.
std::optional<Stall> findStall(const ProgressSeries::Latest& progress, std::optional<Instant> lastSign,
                               Duration stallAfter, Instant now);

}  // namespace inquest
