#pragma once

#include "base/json.h"
#include "model/retry.h"

namespace inquest {

/// From a report's JSON form, which a server also keeps.
AttemptFacts factsOfReport(const Json& report);

/// The scheduler took the run away, and nothing is wrong with the run or known to be wrong with a device.
constexpr bool isDisruption(Cause cause) {
  return cause == Cause::kPreempted || cause == Cause::kEvicted || cause == Cause::kNodeLost;
}

/// Of one run. The numbers alone do not tell, since a launcher's restarts within a job are numbered too.
bool isLaterAttempt(const AttemptFacts& later, const AttemptFacts& earlier);

/// A run can bring about its own eviction or its node's loss, so those are free only while it gets further each time.
bool spendsRetryBudget(const AttemptFacts& failed, const Lineage& lineage);

/// A fault of one machine, from which a run can move away.
constexpr bool isMachineFault(Cause cause) {
  return cause <= Cause::kDevicePlugin ? cause != Cause::kNodeLost : cause == Cause::kNodeConfig;
}

}  // namespace inquest
