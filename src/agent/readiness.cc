#include "agent/readiness.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {

std::string excuseIfNotReady(NodeHealth& health, const Json& node, const SystemTree& tree,
                             const AgentSettings& settings) {
  // In an upgrade's earlier states, jobs still run on the old driver.
  const bool isUpgrading = isOneOf(objectLabel(node, "nvidia.com/gpu-driver-upgrade-state"),
                                   {"pod-restart-required", "validation-required"});
  // The driver container makes the first when it starts, and the validator the second when the driver works.
  const bool awaitsDriverContainer =
      tree.has("/run/nvidia/validations") && !tree.has("/run/nvidia/validations/driver-ready");
  const bool isYoung =
      health.time - std::max(tree.bootTime().value_or(Instant()), creationOf(node)) < settings.startGrace;
  const bool lacksDriver = health.gpusUnread || std::ranges::any_of(health.results, [](const CheckResult& result) {
                             return result.grade == Grade::kFault &&
                                    (result.cause == Cause::kDriverMissing || result.cause == Cause::kDriverMismatch);
                           });
  const bool hasOnlyEarlyFaults =
      health.hasFault() && std::ranges::all_of(health.results, [](const CheckResult& result) {
        return result.grade != Grade::kFault || result.transient;
      });
  std::string excuse;
  if ((lacksDriver || hasOnlyEarlyFaults) && (isYoung || awaitsDriverContainer))
    excuse = "the node or its driver is still starting";
  if (isUpgrading) excuse = "its driver is being upgraded";
  for (CheckResult& result : health.results) {
    if (!excuse.empty() && result.needsAttention())
      result = {result.check, Grade::kCouldNotLook, "not ready yet: " + excuse};
  }
  return excuse;
}

JsonObject conditionFor(const NodeHealth& health, const std::string& excuse) {
  const auto condition = [](std::string_view status, std::string_view reason, const std::string& message) {
    return JsonObject{{"type", "InquestFault"}, {"status", status}, {"reason", reason}, {"message", message}};
  };
  if (!excuse.empty()) return condition("Unknown", "NotReadyYet", "Not judged, since " + excuse);
  if (health.hasFault()) {
    const CheckResult& fault = health.results.front();
    const std::string place = fault.device.uuid.empty() ? fault.device.pci : fault.device.uuid;
    return condition("True", "FaultFound", fmt::format("{}{}{}", fault.summary, place.empty() ? "" : " on ", place));
  }
  return health.gpusUnread ? condition("Unknown", "CouldNotLook", "The GPUs could not be read")
                           : condition("False", "ChecksPass", "No check finds a fault");
}

}  // namespace inquest
