#pragma once

#include <vector>

#include "kubernetes/workload.h"

namespace inquest {

/// A controller replaces a pod that failed. The pods before and after are then different attempts.
struct PodAttempts {
  std::vector<PodRecord> current;
  /// Those of the latest failure that was followed by a replacement; empty if there was none.
  std::vector<PodRecord> earlier;
  /// How many times the pod that was replaced most often was.
  int replacements = 0;
};

PodAttempts splitIntoAttempts(const WorkloadObjects& objects);

/// Whether no more is to be expected of it: it has ended, is gone, or crashes in a loop.
bool workloadHasEnded(const WorkloadObjects& objects, Instant now);

}  // namespace inquest
