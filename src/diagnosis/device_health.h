#pragma once

#include "diagnosis/attempt.h"
#include "model/report.h"

namespace inquest {

/// Settles a report's device health where no fault has, and says what follows from it: for healthy devices what the
/// driver cannot see, and for unknown health why it is unknown and what to collect.
void reportDeviceHealth(Report& report, const Attempt& attempt, const Inventory& inventory, const RuleSet& rules,
                        const std::string& whyNoHealth);

}  // namespace inquest
