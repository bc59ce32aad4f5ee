#include <fmt/format.h>

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {

void judgeAllocatable(std::string_view resource, int64_t capacity, int64_t allocatable, Statement where, Notes& notes) {
  where.text = fmt::format("{} is {} allocatable of {}", resource, allocatable, capacity);
  if (allocatable < capacity) {
    notes.addFault("kubernetes.devices_withheld", std::move(where));
  } else if (capacity == 0 && !resource.starts_with("nvidia.com/mig-")) {
    notes.addFault("kubernetes.no_devices", std::move(where));
  }
}

void readNode(const JsonDocument& node, Notes& notes) {
  const std::string name = textAt(node.value, "metadata.name");
  // A machine that an autoscaler is removing falls silent on purpose.
  const bool isBeingRemoved =
      !textAt(node.value, "metadata.deletionTimestamp").empty() ||
      std::ranges::any_of(itemsAt(node.value, "spec.taints"), [](const Json& taint) {
        return isOneOf(textAt(taint, "key"),
                       {"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"});
      });
  for (const Json& condition : itemsAt(node.value, "status.conditions")) {
    const bool isGood = (textAt(condition, "type") == "Ready") == (textAt(condition, "status") == "True");
    if (isGood || (isBeingRemoved && textAt(condition, "status") == "Unknown")) continue;
    Statement said = statementOf(node, condition, "lastTransitionTime");
    said.node = name;
    notes.addFaultIfKnown(std::move(said));
  }
  const JsonObject* capacity = valueAt(node.value, "status.capacity").if_object();
  const JsonObject* allocatable = valueAt(node.value, "status.allocatable").if_object();
  if (capacity == nullptr || allocatable == nullptr) return;
  const auto countOf = [](const Json* count) { return count == nullptr ? 0 : integerAt(*count, "").value_or(0); };
  // A node that hands out its GPUs under another name keeps the old one at 0.
  const bool offersAny = std::ranges::any_of(*allocatable, [&](const auto& entry) {
    return isAcceleratorResource(entry.key()) && countOf(&entry.value()) > 0;
  });
  for (const auto& resource : *capacity) {
    const int64_t offered = countOf(allocatable->if_contains(resource.key()));
    if (!isAcceleratorResource(resource.key()) || (offered == 0 && offersAny)) continue;
    judgeAllocatable(resource.key(), countOf(&resource.value()), offered,
                     {node.lineOf(resource.key(), "allocatable"), {}, {}, name}, notes);
  }
}

}  // namespace inquest
