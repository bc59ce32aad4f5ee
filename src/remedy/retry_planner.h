#pragma once

#include "base/json.h"
#include "model/settings.h"
#include "remedy/fitting.h"

namespace inquest {

/// What the cause of a failure demands. It avoids the suspect node; a caller that has the device excluded drops that.
/// `isForced` overrules the refusals that are a matter of judgement.
RetryDecision decideRetry(const Json& report, const RetrySubject& subject, const Settings& settings, bool isForced);

/// Sets the declared resume argument to the report's checkpoint, or says how to declare it.
void addResumption(const Json& report, const RetrySubject& subject, RetryDecision& decision);

}  // namespace inquest
