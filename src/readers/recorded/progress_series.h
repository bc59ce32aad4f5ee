#pragma once

#include <functional>
#include <map>

#include "model/usage.h"

namespace inquest {

/// Turns reports of steps into the series step and step_time, and lines of output into those and loss.
class ProgressSeries {
 public:
  using Sink = std::function<void(const SeriesKey&, Instant, double)>;
  /// `owner` gives the node, and the rank of lines that name none.
  ProgressSeries(SeriesKey owner, Sink sink) : owner_(std::move(owner)), sink_(std::move(sink)) {}

  /// Lines that came together, as a buffer's do, give one step time for each rank.
  void addLines(std::string_view lines, Instant time);
  /// A negative rank is the owner's. `derivesTime` takes the step time from the rank's last step.
  void addStep(int rank, int64_t step, Instant time, bool derivesTime);
  void addValue(std::string_view metric, int rank, Instant time, double value);

  struct Latest {
    std::optional<int64_t> step;
    std::optional<double> loss;
    /// Of the last step that was new.
    std::optional<Instant> time;
    Duration longestPause{};
    int64_t reports = 0;
    /// How many of the last losses were not finite, and when the first of them came.
    int64_t lossesNotFinite = 0;
    Instant notFiniteSince;
  };
  const Latest& latest() const { return latest_; }

 private:
  SeriesKey owner_;
  Sink sink_;
  std::map<int, std::pair<int64_t, Instant>> lastByRank_;
  Latest latest_;
};

/// By its start and its end.
bool showsSteps(std::string_view log);

}  // namespace inquest
