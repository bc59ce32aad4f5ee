#pragma once

#include "bundle/bundle.h"
#include "execute/retry/resubmitter.h"
#include "model/fault.h"

namespace inquest {

/// What is known of a run that failed or waits.
struct RetryCase {
  /// In its JSON form.
  Json report;
  /// The fault behind its verdict, if that is proven.
  std::optional<Fault> fault;
  /// False where excluding the device is another plan's business.
  bool mayExclude = false;
  /// The failure before this one, where the workload does not carry it.
  std::optional<AttemptFacts> earlier;
  PeakMemory peak;
  std::string forcedBecause;
};

struct RetryPlan {
  Plan plan;
  /// Its refusal will pass by itself.
  bool isEarly = false;
};

/// Of the steps, only an exclusion is previewed, to learn whether the run must avoid the node by itself.
RetryPlan planRetry(const Resubmitter& resubmitter, const RetryCase& known, const Acting& acting);

/// Of the main container or one node, from a bundle's history. Nothing if the run ran out of memory.
std::optional<int64_t> peakMemoryIn(const Bundle& bundle, Cause cause);

}  // namespace inquest
