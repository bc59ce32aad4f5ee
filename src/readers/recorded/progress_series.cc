#include "readers/recorded/progress_series.h"

#include <cmath>

#include "base/text.h"
#include "readers/line_prefix.h"
#include "readers/progress_line.h"

namespace inquest {

void ProgressSeries::addValue(std::string_view metric, int rank, Instant time, double value) {
  SeriesKey key = owner_;
  key.metric = metric;
  if (rank >= 0) key.rank = rank;
  if (metric == "loss") {
    latest_.loss = value;
    if (latest_.lossesNotFinite == 0) latest_.notFiniteSince = time;
    latest_.lossesNotFinite = std::isfinite(value) ? 0 : latest_.lossesNotFinite + 1;
  }
  sink_(key, time, value);
}

void ProgressSeries::addStep(int rank, int64_t step, Instant time, bool derivesTime) {
  constexpr size_t kMostRanks = 4096;
  const auto last = lastByRank_.find(rank);
  const bool isKnown = last != lastByRank_.end();
  if (step < 0 || (isKnown ? last->second.first == step : lastByRank_.size() == kMostRanks)) return;
  std::optional<double> seconds;
  // A lower step is a new epoch's.
  if (derivesTime && isKnown && step > last->second.first && time > last->second.second)
    seconds = std::chrono::duration<double>(time - last->second.second).count() /
              static_cast<double>(step - last->second.first);
  lastByRank_[rank] = {step, time};
  if (latest_.time) latest_.longestPause = std::max(latest_.longestPause, time - *latest_.time);
  latest_.time = std::max(latest_.time.value_or(time), time);
  latest_.step = step;
  ++latest_.reports;
  addValue("step", rank, time, static_cast<double>(step));
  if (seconds) addValue("step_time", rank, time, *seconds);
}

void ProgressSeries::addLines(std::string_view lines, Instant time) {
  constexpr size_t kLongestLine = 2000;
  std::map<int, ProgressLine> lastOfRank;
  for (const std::string_view whole : split(lines, '\n')) {
    const PrefixedLine line = parsePrefixes(whole.substr(0, kLongestLine));
    // A bar redraws its line, after a launcher's prefix.
    const std::string_view drawn = trim(whole);
    const size_t redrawn = drawn.rfind('\r');
    const auto progress =
        parseProgress(redrawn == std::string_view::npos ? line.body : drawn.substr(redrawn + 1, kLongestLine));
    if (!progress || progress->otherWork) continue;
    const int rank = line.rank != PrefixedLine::kUnknown ? line.rank : line.task;
    if (progress->loss) addValue("loss", rank, time, *progress->loss);
    if (progress->step) lastOfRank[rank] = *progress;
  }
  for (const auto& [rank, progress] : lastOfRank) {
    addStep(rank, progress.step.value_or(0), time, /*derivesTime=*/!progress.stepSeconds);
    if (progress.stepSeconds) addValue("step_time", rank, time, *progress.stepSeconds);
  }
}

bool showsSteps(std::string_view log) {
  constexpr size_t kSample = size_t{64} << 10U;
  ProgressSeries progress({}, [](const SeriesKey&, Instant, double) {});
  progress.addLines(log.substr(0, kSample), {});
  progress.addLines(log.substr(log.size() - std::min(log.size(), kSample)), {});
  return progress.latest().step.has_value();
}

}  // namespace inquest
