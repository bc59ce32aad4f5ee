#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "model/evidence.h"
#include "readers/progress_tracker.h"
#include "rules/rule_set.h"

namespace inquest {

/// Which process an observation came from, for the progress tracker.
struct Sender {
  uint64_t process = 0;
  uint64_t labels = 0;
};

/// Collects what one attempt wrote to a log, in bounded memory: repeats fold into the first.
class SegmentBuilder {
 public:
  static constexpr size_t kMostObservations = 40000;
  /// So that a flood of one consequence leaves room for the cause.
  static constexpr size_t kMostOfOneRule = 16384;
  static constexpr size_t kMostPlacements = 65536;

  SegmentBuilder(const RuleSet& rules, bool announced) : rules_(&rules) { segment_.announced = announced; }

  /// Counts a line as a repeat if it is one, which spares the cost of its captures.
  bool foldRepeat(const Rule& rule, Severity severity, Sender sender, uint64_t line);
  void add(Observation seen, Sender sender);
  void addPlacement(Placement placement);
  void noteWorldSize(int size) { segment_.worldSize = std::max(segment_.worldSize.value_or(0), size); }
  /// The line does not count as the log going on after an error.
  void passOver(uint64_t line);
  void noteTime(const LogTime& time);
  void setJob(std::string id) { job_ = std::move(id); }
  const std::string& job() const { return job_; }
  ProgressTracker& progress() { return progress_; }

  /// A process died here.
  bool hasFailed() const { return hasFailed_; }
  /// A launcher, the scheduler or the framework said that the attempt is over.
  bool hasEnded() const { return hasEnded_; }
  bool isEmpty() const { return segment_.observations.empty() && progress_.summary().advance == 0; }
  uint64_t findings() const { return findings_ + segment_.placements.size() + progress_.nanStreaks(); }
  uint64_t dropped() const { return dropped_; }
  Segment finish(uint64_t lastLine);

 private:
  /// Repeats share the rule, severity, process and subject.
  using Key = std::tuple<const Rule*, Severity, uint64_t, std::string>;
  struct Slots {
    size_t current = 0;
    /// Repeats that training went past.
    std::optional<size_t> earlier;
  };
  struct Baseline {
    Sender sender;
    Advance advance;
  };

  Advance advanceAt(size_t index) const;
  bool trainedSince(size_t index) const;
  void fold(size_t index, uint64_t count, uint64_t lastLine);
  void trimText(Observation& seen);

  const RuleSet* rules_;
  Segment segment_;
  ProgressTracker progress_;
  /// One for each observation: the advance at its last repeat.
  std::vector<Baseline> baselines_;
  std::map<Key, Slots> slots_;
  std::map<const Rule*, size_t> countByRule_;
  std::set<size_t> placementHashes_;
  std::string job_;
  uint64_t findings_ = 0;
  uint64_t dropped_ = 0;
  bool hasFailed_ = false;
  bool hasEnded_ = false;
};

}  // namespace inquest
