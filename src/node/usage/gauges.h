#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "node/usage/node_sampler.h"

namespace inquest {

/// By metric: its value, or why it has none.
using Gauges = std::map<std::string, Result<double>>;

/// Each becomes a reading under `key` with its own metric, or an absence.
void addGauges(UsageSample& sample, SeriesKey key, const Gauges& gauges);

/// By disk, port or the like.
using CounterValues = std::map<std::string, double>;

/// The growth a second of a sum of counters, which may come and go.
class CounterRate {
 public:
  /// Nothing the first time, or if a counter was reset.
  std::optional<double> next(CounterValues values, Instant now);

 private:
  CounterValues last_;
  Instant time_;
};

/// The first number after `start`, at the beginning of a line.
std::optional<double> numberOfLine(std::string_view text, std::string_view start);
/// A whole number of any size.
std::optional<double> parseCount(std::string_view digits);

}  // namespace inquest
