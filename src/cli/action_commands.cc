#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "execute/ticket.h"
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
  // Before a repair can wipe the evidence. The fix goes ahead even if no ticket can be written.
  const auto ticket = request.ticketFolder.empty() ? std::string()
                                                   : writeVendorTicket({.targets = {request.target},
                                                                        .settings = common.settings(),
                                                                        .probe = request.probe,
                                                                        .scheduler = request.scheduler},
                                                                       request.ticketFolder);
  return fix(request, common.settings()).map([&](Plan plan) {
    if (ticket && !ticket->empty())
      plan.notes.push_back(fmt::format("The ticket is {}. Read it and its bundle before you send them.", *ticket));
    Output output = outputOfPlan(plan, common);
    if (!ticket)
      output = {output.text, kExitFault, fmt::format("inquest: no ticket: {}\n", printable(ticket.error().message))};
    return output;
  });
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
