#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "kubernetes/kubeconfig.h"
#include "model/health.h"
#include "os/machine.h"
#include "store/node_store.h"

namespace inquest {
namespace {

Output outputOfPlan(const Plan& plan, const CommonOptions& common) {
  int status = plan.refusal.empty() ? kExitDone : kExitRefused;
  for (const PlannedStep& step : plan.steps) {
    if (step.outcome.result == StepResult::kRefused) status = kExitRefused;
    if (step.outcome.result == StepResult::kFailed) status = kExitFault;
  }
  return {common.wantsJson() ? formatJson(planAsJson(plan)) : planAsText(plan, common.style), status};
}

}  // namespace

Result<Output> runFix(const CommonOptions& common, const ActionRequest& request) {
  return fix(request, common.settings()).map([&](const Plan& plan) { return outputOfPlan(plan, common); });
}

Result<Output> runRelease(const CommonOptions& common, const ActionRequest& request) {
  return release(request, common.settings()).map([&](const Plan& plan) { return outputOfPlan(plan, common); });
}

Result<Output> runSilence(const CommonOptions& common, const SilenceOptions& options) {
  const auto span = spanOfFlag("--for", options.span);
  if (!span) return tl::unexpected(span.error());
  if (!options.check.empty() && std::ranges::count(kCheckNames, options.check) == 0 &&
      !options.check.starts_with(kSiteCheckPrefix))
    return failure(
        fmt::format("--check: no check '{}'; use site.NAME or one of {}", options.check, fmt::join(kCheckNames, ", ")));
  const Silence silence{options.check, currentTime() + *span, options.reason, loginName()};
  const auto node = silenceNode(options.target, silence, common.settings());
  if (!node) return tl::unexpected(node.error());
  JsonObject json{{"schema", "inquest.silence/v1"}};
  for (const auto& member : silenceJson(*node, silence)) json.insert(member);
  Output output{common.wantsJson() ? formatJson(json)
                                   : "Silenced " + printable(describeSilence(*node, silence)) + "\n"};
  if (*node != common.settings().node && !isClusterConfigured(common.settings().kubernetes) &&
      !NodeStore(common.settings(), *node).kept(kLatestLook)) {
    output.complaints =
        fmt::format("inquest: {} has left nothing in {}, so it may not see this; if so, run it on the node\n", *node,
                    common.settings().spoolDir);
  }
  return output;
}

Result<Output> runStatus(const CommonOptions& common) {
  const FleetStatus status = fleetStatus(common.settings());
  return Output{common.wantsJson() ? formatJson(statusAsJson(status)) : statusAsText(status, common.style)};
}

}  // namespace inquest
