#pragma once

#include "os/machine.h"
#include "readers/recorded/progress_series.h"
#include "store/recording/part_writer.h"

namespace inquest {

/// Turns a run's output and its Python clients' messages into the part's files. docs/architecture.md gives the
/// messages.
class RunNotes {
 public:
  /// `owner` labels its series.
  RunNotes(PartWriter& writer, const SeriesKey& owner, uint64_t outputShare);

  void addOutput(std::string_view lines, Instant now);
  /// `rank` is what the client's hello said.
  void addMessage(const Json& message, int rank, Instant now);
  /// Records the client's last step, ever more seldom as the run grows old, and at its end.
  void saveProgress(Instant now, bool isLast);

  const ProgressSeries::Latest& progress() const { return hasClientSteps_ ? ofClients_.latest() : ofOutput_.latest(); }
  /// Of any output or message.
  std::optional<Instant> lastSign() const { return lastSign_; }
  /// Once, when the middle of the output first has to go.
  bool takeTrimmed() { return isTrimmed_ && !std::exchange(hasToldTrimmed_, true); }

 private:
  void readProgress(std::string_view lines, Instant now);
  void addMetrics(const Json& message, int rank, Instant time);
  void addPhase(const Json& message, int rank, Instant time);
  void addToSeries(const SeriesKey& key, Instant time, double value);
  /// Empty once there are too many.
  std::string ownMetric(std::string_view prefix, std::string_view name);

  PartWriter& writer_;
  uint64_t outputShare_;
  ProgressSeries ofOutput_;
  ProgressSeries ofClients_;
  bool hasClientSteps_ = false;
  std::set<std::string> ownMetrics_;
  bool hasMarkedLoss_ = false;
  std::string unfinished_;
  std::optional<Instant> lastSign_;
  Instant start_ = currentTime();
  Instant saved_;
  std::optional<int64_t> savedStep_;
  /// The present second, and how much of it went into redacting and parsing.
  Instant second_;
  Duration care_{};
  bool isTrimmed_ = false;
  bool hasToldTrimmed_ = false;
};

}  // namespace inquest
