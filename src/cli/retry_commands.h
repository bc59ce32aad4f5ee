#pragma once

#include "cli/command.h"
#include "execute/retry/retry_by_hand.h"
#include "execute/retry/verify.h"

namespace inquest {

/// `peakMemory` is the flag's text.
Result<Output> runRetry(const CommonOptions& common, RetryRequest request, const std::string& peakMemory);
Result<Output> runVerify(const CommonOptions& common, const VerifyRequest& request);

}  // namespace inquest
