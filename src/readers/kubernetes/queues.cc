#include <fmt/format.h>

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

void addWaitNote(WaitNote::From from, const Statement& said, std::string advice, Notes& notes) {
  notes.log().waits.push_back({from,
                               {said.time.known() ? std::optional(said.time.face) : std::nullopt,
                                Role::kContext,
                                {},
                                shortened(said.text, 300),
                                1,
                                {notes.log().source, said.line}},
                               std::move(advice)});
}

const Json& itemNamed(const Json& value, std::string_view path, const std::string& name) {
  const auto items = itemsAt(value, path);
  const auto found = std::ranges::find(items, name, [](const Json& item) { return textAt(item, "name"); });
  return found == items.end() ? valueAt(value, "none") : *found;
}

}  // namespace

void readAutoscalerEvent(const std::string& reason, const Statement& said, Notes& notes) {
  if (reason == "TriggeredScaleUp" || (reason == "Nominated" && contains(said.text, "nodeclaim/"))) {
    addWaitNote(WaitNote::From::kAutoscaler, said,
                "A new node has been asked for; wait for it to join, which takes some minutes", notes);
  } else if (isOneOf(reason, {"InsufficientCapacityError", "FailedScaleUp"})) {
    addWaitNote(
        WaitNote::From::kAutoscaler, said,
        "The cloud refused the new node; allow more zones or instance types, or have the account's quota raised",
        notes);
  } else if (reason == "NotTriggerScaleUp" ||
             (reason == "FailedScheduling" && contains(said.text, "Failed to schedule pod"))) {
    const size_t why = said.text.find(reason == "FailedScheduling" ? ", " : "scale-up");
    addWaitNote(WaitNote::From::kAutoscaler, said,
                "The autoscaler adds no node: " +
                    shortened(trim(said.text.substr(std::min(said.text.find(' ', why), said.text.size()))), 300),
                notes);
  }
}

void readClusterQueue(const JsonDocument& queue, Notes& notes) {
  const std::string name = textAt(queue.value, "metadata.name");
  for (const Json& group : itemsAt(queue.value, "spec.resourceGroups")) {
    for (const Json& flavor : itemsAt(group, "flavors")) {
      const Json& reserved = itemNamed(queue.value, "status.flavorsReservation", textAt(flavor, "name"));
      for (const Json& quota : itemsAt(flavor, "resources")) {
        const std::string resource = textAt(quota, "name");
        if (!isAcceleratorResource(resource)) continue;
        const std::string used = textAt(itemNamed(reserved, "resources", resource), "total");
        addWaitNote(WaitNote::From::kQueue,
                    {queue.lineOf(textAt(flavor, "name")),
                     fmt::format("ClusterQueue {}, flavor {}: {} of {} {} in use, {} waiting", name,
                                 textAt(flavor, "name"), used.empty() ? "0" : used, textAt(quota, "nominalQuota"),
                                 resource, integerAt(queue.value, "status.pendingWorkloads").value_or(0))},
                    fmt::format("Wait for work in the ClusterQueue {} to end, or have its nominalQuota of {} raised",
                                name, resource),
                    notes);
      }
    }
  }
}

void readNodePool(const JsonDocument& pool, Notes& notes) {
  const JsonObject* limits = valueAt(pool.value, "spec.limits").if_object();
  if (limits == nullptr) return;
  const std::string name = textAt(pool.value, "metadata.name");
  for (const auto& limit : *limits) {
    const auto most = integerAt(limit.value(), "");
    const auto used = parseInteger(entryAt(pool.value, "status.resources", limit.key()));
    if (!isAcceleratorResource(limit.key()) || !most || used < most) continue;
    addWaitNote(WaitNote::From::kAutoscaler,
                {pool.lineOf("limits"),
                 fmt::format("NodePool {} is at its limit of {} {}", name, *most, std::string(limit.key()))},
                fmt::format("Raise spec.limits of the NodePool {}, which has all the GPUs that it may", name), notes);
  }
}

}  // namespace inquest
