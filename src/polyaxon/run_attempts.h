#pragma once

#include <vector>

#include "base/json.h"

namespace inquest {

/// A run keeps its UUID when it is resumed, so only its statuses tell its attempts apart.
struct PolyaxonAttempt {
  int number = 0;
  JsonArray conditions;
  /// Whatever has a time in [from, to) is this attempt's.
  Instant from = Instant::min();
  Instant to = Instant::max();

  bool holds(Instant time) const { return time >= from && time < to; }
};

/// Never empty.
std::vector<PolyaxonAttempt> attemptsInConditions(const JsonArray& conditions);

}  // namespace inquest
