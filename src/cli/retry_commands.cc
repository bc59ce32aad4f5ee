#include "cli/retry_commands.h"

#include "base/quantity.h"
#include "execute/plan_runner.h"
#include "remedy/retry_json.h"
#include "report/recovery_report.h"

namespace inquest {
namespace {

bool hasFailedAgain(const Recovery& recovery) {
  return recovery.outcome == RecoveryOutcome::kFailedSameWay || recovery.outcome == RecoveryOutcome::kFailedOtherwise;
}

}  // namespace

Result<Output> runRetry(const CommonOptions& common, RetryRequest request, const std::string& peakMemory) {
  request.peakMemory = parseBytes(peakMemory);
  if (!peakMemory.empty() && request.peakMemory < (1 << 20))
    return failure("--peak-memory: expected a size such as 48Gi");
  const auto retried = retryByHand(request, common.settings());
  if (!retried) return tl::unexpected(retried.error());
  Json json = planAsJson(retried->plan);
  json.as_object()["recoveries"] = jsonArray(retried->recoveries, recoveryAsJson);
  Output output{common.wantsJson() ? formatJson(json) : planAsText(retried->plan, common.style)};
  for (const Recovery& recovery : retried->recoveries) {
    if (!common.wantsJson()) output.text += "\n" + recoveryAsText(recovery, common.style);
    if (request.waits && hasFailedAgain(recovery)) output.status = kExitFault;
  }
  const StepResult standing = standingOf(retried->plan).result;
  if (standing == StepResult::kRefused) output.status = kExitRefused;
  if (standing == StepResult::kFailed || standing == StepResult::kWaiting) output.status = kExitFault;
  return output;
}

Result<Output> runVerify(const CommonOptions& common, const VerifyRequest& request) {
  return verifyRecovery(request, common.settings()).map([&](const Recovery& recovery) {
    return Output{common.wantsJson() ? formatJson(recoveryAsJson(recovery)) : recoveryAsText(recovery, common.style)};
  });
}

}  // namespace inquest
