#pragma once

#include <memory>
#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/evidence.h"
#include "readers/log_line.h"
#include "readers/progress_line.h"

namespace inquest {

/// A process's reports of a loss that has not been finite since.
struct NanStreak {
  Subject who;
  std::string text;
  uint64_t line = 0;
  uint64_t lastLine = 0;
  uint64_t reports = 0;
  LogTime time;
  std::optional<int64_t> firstStep;
};

/// Follows the progress of each process through one attempt.
class ProgressTracker {
 public:
  static constexpr size_t kMostProcesses = 1U << 17U;

  /// Whether the line goes back behind what its process last reported, as a new attempt does.
  bool rewinds(const LogLine& line, const ProgressLine& progress) const;
  /// True if this is the first report of its process.
  bool add(const LogLine& line, const ProgressLine& progress);
  /// `complete` is false for a line that only announces the saving.
  void addCheckpoint(Checkpoint checkpoint, bool complete);

  /// The advance so far. Output without a rank is taken for rank 0's, which is usually the only one to print.
  Advance advanceOf(uint64_t process, std::optional<int> rank, uint64_t labels) const;
  /// How many times a process's numbers have stopped being finite.
  uint64_t nanStreaks() const { return nanStreaks_; }
  Progress summary() const;
  /// The earliest streak that lasted to the end and is too long to be a skipped step.
  std::optional<NanStreak> lastingNan() const;

 private:
  struct Position {
    double epoch = 0;
    int64_t step = -1;

    auto operator<=>(const Position&) const = default;
  };
  struct Track {
    Position steps;
    Position bar;
    int64_t barTotal = 0;
    int64_t otherCount = 0;
    uint64_t advance = 0;
    /// Skipped steps of mixed precision report a NaN gradient with a good loss, so those must last longer.
    uint64_t nanWeight = 0;
    bool placesItsLosses = false;
    std::unique_ptr<NanStreak> nan;
  };

  bool trackNan(Track& track, const LogLine& line, const ProgressLine& progress);
  static uint64_t moveBar(Track& track, const ProgressLine& progress);
  static uint64_t moveSteps(Track& track, const ProgressLine& progress);
  void noteLatest(const Track& track, const ProgressLine& progress);

  boost::unordered_flat_map<uint64_t, Track> tracks_;
  uint64_t nanStreaks_ = 0;
  uint64_t leader_ = 0;
  Position furthestSteps_;
  Position furthestBar_;
  Progress summary_;
  std::optional<int64_t> firstBarStep_;
  std::optional<int64_t> barStep_;
  std::optional<Checkpoint> announced_;
  uint64_t reportsSinceAnnouncement_ = 0;
  bool isDiverging_ = false;
};

}  // namespace inquest
