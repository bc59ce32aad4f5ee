#pragma once

#include "model/retry.h"
#include "model/settings.h"

namespace inquest {

struct VerifyRequest {
  std::string target;
  /// The run that failed, if the target does not say.
  std::string after;
  /// Until the result is final, for at most `retry.verify_for`.
  bool waits = false;
  /// For a caller that has it already.
  std::optional<AttemptFacts> failed;
};

/// A final result is journaled, and attached to a run of Polyaxon's.
Result<Recovery> verifyRecovery(const VerifyRequest& request, const Settings& settings);

/// Pauses between two looks at something that began so long ago.
Duration pauseAfter(Duration age);

}  // namespace inquest
