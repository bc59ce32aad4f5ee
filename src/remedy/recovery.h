#pragma once

#include "model/retry.h"

namespace inquest {

/// Whether `later` failed as `earlier` did, on hardware that is known to be other, with nothing from the platform to
/// explain it.
bool failureFollowsProgram(const AttemptFacts& earlier, const AttemptFacts& later);

/// As far as can be told now. The targets are left to the caller.
Recovery judgeRecovery(const AttemptFacts& failed, const AttemptFacts& followUp);

}  // namespace inquest
