#pragma once

#include "fleet/hazard_model.h"

namespace inquest {

/// A node or a device that adds failures.
struct Offender {
  std::string node;
  /// Empty for a node.
  std::string device;
  /// The logarithm of its e-value.
  double evidence = 0;
  /// It passes the false-discovery threshold.
  bool passes = false;
  bool failsAtLaunch = false;
  double addedFailures = 0;
  /// The first failure that is more likely its doing than not.
  std::optional<Instant> since;
  /// The failures that speak most against it.
  std::vector<const PastAttempt*> telling;
  /// Others that ran with it so often that they would explain the same failures.
  std::vector<std::string> rivals;
};

enum class Unit : uint8_t { kNode, kDevice };

/// Those that pass, and weaker leads. It leaves the model fitted with the former in it.
std::vector<Offender> findOffenders(HazardModel& model, Unit unit, double falseDiscoveryRate);

}  // namespace inquest
