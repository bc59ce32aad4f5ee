#pragma once

#include <functional>

#include "execute/by_hand.h"
#include "model/retry.h"

namespace inquest {

struct RetryRequest {
  ActionRequest action;
  std::string declarationFile;
  std::optional<int64_t> peakMemory;
  /// Climbs the ladder to its end, and verifies.
  bool waits = false;
  bool restarts = false;
  std::vector<std::string> presets;
};

struct Retried {
  /// Of an array's tasks, or a ladder's rungs, all in one.
  Plan plan;
  /// One for each follow-up, if the plan was carried out.
  std::vector<Recovery> recoveries;
};

/// An error is bad usage; a refusal or a failure is in the plan.
Result<Retried> retryByHand(const RetryRequest& request, const Settings& settings);

}  // namespace inquest
