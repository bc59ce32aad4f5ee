#include "kubernetes/object_facts.h"

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

void addAccelerators(const Json& container, AcceleratorRequest& request) {
  const JsonObject* limits = valueAt(container, "resources.limits").if_object();
  if (limits == nullptr) return;
  for (const auto& limit : *limits) {
    const int64_t count = std::clamp<int64_t>(integerAt(limit.value(), "").value_or(0), 0, INT32_MAX);
    if (count > 0 && (isAcceleratorResource(limit.key()) || limit.key().starts_with("deviceclass.resource.")))
      request = {limit.key(), request.count + count};
  }
}

}  // namespace

JsonObject referenceTo(const Json& object) {
  return {{"apiVersion", textAt(object, "apiVersion")},
          {"kind", textAt(object, "kind")},
          {"name", objectName(object)},
          {"uid", objectUid(object)}};
}

Json stubOf(const Json& reference, const std::string& space) {
  return JsonObject{
      {"apiVersion", textAt(reference, "apiVersion")},
      {"kind", textAt(reference, "kind")},
      {"metadata",
       JsonObject{{"name", textAt(reference, "name")}, {"namespace", space}, {"uid", textAt(reference, "uid")}}}};
}

const Json& ownerOf(const Json& object) {
  const auto owners = itemsAt(object, "metadata.ownerReferences");
  const auto controller = std::ranges::find(owners, "true", [](const Json& one) { return textAt(one, "controller"); });
  if (controller != owners.end()) return *controller;
  return owners.empty() ? valueAt(object, "metadata.ownerReferences.none") : owners.front();
}

const Json& conditionOf(const Json& object, std::string_view type) {
  static const Json none;
  const auto conditions = itemsAt(object, "status.conditions");
  const auto found = std::ranges::find(conditions, type, [](const Json& one) { return textAt(one, "type"); });
  return found == conditions.end() ? none : *found;
}

bool ownerSucceeded(const Json& owner) {
  return conditionHolds(owner, "Complete") || conditionHolds(owner, "Completed") ||
         conditionHolds(owner, "Succeeded") || textAt(owner, "status.jobStatus") == "SUCCEEDED" ||
         textAt(owner, "status.state.phase") == "Completed";
}

bool ownerHasEnded(const Json& owner) {
  return ownerSucceeded(owner) || conditionHolds(owner, "Failed") || textAt(owner, "status.jobStatus") == "FAILED" ||
         isOneOf(textAt(owner, "status.state.phase"), {"Failed", "Aborted", "Terminated"});
}

Instant timeOfEvent(const Json& event) {
  return std::max({instantAt(event, "lastTimestamp"), instantAt(event, "eventTime"),
                   instantAt(event, "series.lastObservedTime")})
      .value_or(creationOf(event));
}

bool podHasEnded(const Json& pod) { return isOneOf(phaseOf(pod), {"Failed", "Succeeded"}); }

std::optional<Instant> deletionOf(const Json& pod) {
  const auto deadline = instantAt(pod, "metadata.deletionTimestamp");
  const int64_t grace =
      std::clamp<int64_t>(integerAt(pod, "metadata.deletionGracePeriodSeconds").value_or(0), 0, INT32_MAX);
  return deadline ? std::optional(*deadline - std::chrono::seconds(grace)) : std::nullopt;
}

void markDeleted(Json& pod, Instant time) {
  if (valueAt(pod, "metadata").is_object())
    pod.at("metadata").as_object().emplace("deletionTimestamp", formatRfc3339(time));
}

std::optional<Instant> endOfPod(const Json& pod) {
  std::optional<Instant> end;
  for (const Json& container : itemsAt(pod, "status.containerStatuses"))
    end = std::max(end, instantAt(container, "state.terminated.finishedAt"));
  if (!podHasEnded(pod)) end.reset();
  if (const auto deletion = deletionOf(pod)) return std::min(end.value_or(*deletion), *deletion);
  if (end || !podHasEnded(pod)) return end;
  for (const Json& condition : itemsAt(pod, "status.conditions"))
    end = std::max(end, instantAt(condition, "lastTransitionTime"));
  return end.value_or(creationOf(pod));
}

int64_t restartsOf(const Json& pod) {
  int64_t restarts = 0;
  for (const std::string_view list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const Json& container : itemsAt(pod, list))
      restarts = std::max(restarts, integerAt(container, "restartCount").value_or(0));
  }
  return restarts;
}

bool showsHealth(const Json& pod, std::string_view health) {
  for (const Json& container : itemsAt(pod, "status.containerStatuses")) {
    for (const Json& resource : itemsAt(container, "allocatedResourcesStatus")) {
      for (const Json& device : itemsAt(resource, "resources")) {
        if (textAt(device, "health") == health) return true;
      }
    }
  }
  return false;
}

bool reportsDeviceHealth(const Json& pod) {
  return showsHealth(pod, "Healthy") || showsHealth(pod, "Unhealthy") || showsHealth(pod, "Unknown");
}

std::vector<std::string> claimsOf(const Json& pod) {
  std::vector<std::string> names = {textAt(pod, "status.extendedResourceClaimStatus.resourceClaimName")};
  for (const std::string_view list : {"spec.resourceClaims", "status.resourceClaimStatuses"}) {
    for (const Json& entry : itemsAt(pod, list)) names.push_back(textAt(entry, "resourceClaimName"));
  }
  std::erase(names, "");
  return names;
}

AcceleratorRequest acceleratorsOf(const Json& pod) {
  AcceleratorRequest request;
  for (const Json& container : itemsAt(pod, "spec.containers")) addAccelerators(container, request);
  return request;
}

bool containerUsesAccelerator(const Json& container) {
  AcceleratorRequest request;
  addAccelerators(container, request);
  return request.count > 0 || !itemsAt(container, "resources.claims").empty();
}

bool podUsesAccelerator(const Json& pod) {
  return acceleratorsOf(pod).count > 0 || !itemsAt(pod, "spec.resourceClaims").empty();
}

std::string programOf(const Json& pod) {
  const auto containers = itemsAt(pod, "spec.containers");
  auto main = std::ranges::find_if(containers, containerUsesAccelerator);
  if (main == containers.end()) main = containers.begin();
  if (main == containers.end()) return {};
  return packJson(JsonArray{valueAt(*main, "image"), valueAt(*main, "command"), valueAt(*main, "args")});
}

}  // namespace inquest
