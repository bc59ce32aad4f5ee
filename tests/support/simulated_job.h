#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/usage.h"

namespace inquest {

/// Collects samples, and puts them on a grid as the store does.
class UsageDraft {
 public:
  /// `at` is in seconds from 2026-06-01 14:00 UTC.
  void add(const SeriesKey& key, double at, double value) { samples_[key].emplace_back(at, value); }
  /// GPU `index` on node "gpu-001", for the rank of that number. Gives the key of its series, without a metric.
  SeriesKey addGpu(int index, bool isHeld = true);
  /// At most `buckets` buckets, of at least 100 ms.
  Usage finish(int buckets = 300) const;

 private:
  std::map<SeriesKey, std::vector<std::pair<double, double>>> samples_;
  std::vector<UsedDevice> devices_;
};

inline SeriesKey withMetric(SeriesKey key, std::string metric) {
  key.metric = std::move(metric);
  return key;
}

struct PlantedFault {
  /// kImbalance: the slow rank changes at every step. kUnknown: time that is in no phase.
  SlowCause cause = SlowCause::kUnknown;
  int firstStep = 0;
  int endStep = 1 << 30;
  /// -1 for all.
  int rank = -1;
  /// The time lost, in ordinary steps: at each step, or for a checkpoint at each step since the last.
  double cost = 0.6;
  /// It strikes only at every so many steps, and then for that much longer.
  int every = 1;
};

/// A data-parallel job: each step is data, compute and an all-reduce that waits for the slowest rank. It has slow first
/// steps, and rank 0 writes checkpoints and evaluates.
struct SimulatedJob {
  unsigned seed = 1;
  int ranks = 4;
  int steps = 600;
  double stepSeconds = 0.05;
  /// The chance that a phase is held up, by a heavy-tailed time of at least a twentieth of a step.
  double hiccups = 0.1;
  bool computeHoldsAllReduce = false;
  bool onlyFirstRankLogsSteps = false;
  bool hasPhases = true;
  int checkpointEvery = 25;
  /// 0 for never.
  int evaluationEvery = 0;
  std::vector<PlantedFault> faults;
};

Usage simulate(const SimulatedJob& job);

}  // namespace inquest
