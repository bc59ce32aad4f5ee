#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnosis/usage/track.h"

namespace inquest::slow {

struct RankSignals {
  int rank = -1;
  std::string node;
  /// Seconds a step that are its own work, and that it waited for data.
  Track own;
  Track data;
  /// Seconds an occurrence, by the phase's name.
  std::map<std::string, Track, std::less<>> phases;
  /// Occurrences of `own` in a step.
  double ownPerStep = 1;
};

struct GpuSignals {
  UsedDevice used;
  Track clock;
  Track throttled;
  Track capped;
  Track power;
  Track link;
};

/// A run's series, sorted by what they can say about its speed.
struct Signals {
  explicit Signals(const Usage& usage);

  /// At least `seconds`, or on a short run `share` of it.
  bool lasts(Stretch stretch, double seconds, double share) const;
  /// The typical step time in the stretch, else in the run.
  double paceIn(Stretch stretch) const;

  Grid grid;
  /// Step time, over all ranks. Empty if the run reported no progress.
  Track pace;
  Track step;
  /// In the order of rank.
  std::vector<RankSignals> ranks;
  /// No rank timed its compute, so `own` is its whole step.
  bool isOwnWholeStep = false;
  std::map<int, int> stages;
  /// Without those that the run could only see.
  std::vector<GpuSignals> gpus;
};

/// A slowdown before its step times are worked out and worded.
struct Lead {
  SlowCause cause = SlowCause::kUnknown;
  Stretch stretch;
  bool isFromStart = false;
  std::string evidence;
  std::string confirm;
  std::vector<int> ranks;
  std::string node;
  Device device;
};

/// "rank 3", "ranks 0-3, 7".
std::string nameRanks(const std::vector<int>& sorted);
std::string inSeconds(double seconds);

}  // namespace inquest::slow
