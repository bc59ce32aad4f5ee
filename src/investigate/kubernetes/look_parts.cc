#include "investigate/kubernetes/look_parts.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

JsonArray listOf(std::set<std::string> names) {
  names.erase("");
  return jsonArray(names, std::identity());
}

/// A deletion that was only inferred from the pod's absence has no grace period.
bool wasSeenDeleted(const Json& pod) { return integerAt(pod, "metadata.deletionGracePeriodSeconds").has_value(); }

JsonObject placeOfPods(std::span<const Json> pods, const std::vector<Json>& nodes) {
  std::set<std::string> names;
  std::set<std::string> types;
  for (const Json& pod : pods) {
    names.insert(nodeOfPod(pod));
    // The node may have gone since, and a selector on its type stays.
    const auto node = std::ranges::find(nodes, nodeOfPod(pod), objectName);
    types.insert(gpuTypeOf(node != nodes.end()
                               ? *node
                               : JsonObject{{"metadata", JsonObject{{"labels", valueAt(pod, "spec.nodeSelector")}}}}));
  }
  return {{"nodes", listOf(names)}, {"gpu_types", listOf(types)}};
}

}  // namespace

JsonObject telemetryOf(const Cluster& cluster, const WorkloadObjects& objects) {
  std::set<std::string> drivers;
  for (const Json& slice : objects.slices) drivers.insert(textAt(slice, "spec.driver"));
  for (const Json& claim : objects.claims) {
    for (const Json& result : itemsAt(claim, "status.allocation.devices.results"))
      drivers.insert(textAt(result, "driver"));
  }
  bool usesClaims = false;
  bool reportsHealth = false;
  std::set<std::string> resources;
  for (const PodRecord& record : objects.pods) {
    usesClaims = usesClaims || !itemsAt(record.pod, "spec.resourceClaims").empty() || !claimsOf(record.pod).empty();
    reportsHealth = reportsHealth || reportsDeviceHealth(record.pod) || record.withHealth.is_object();
    resources.insert(acceleratorsOf(record.pod).resource);
  }
  const auto claims = cluster.discovery.claims();
  return {{"version", orNull(cluster.discovery.version())},
          {"dra_api", claims ? Json(claims->apiVersion()) : Json()},
          {"dra_drivers", listOf(drivers)},
          {"plugin_resources", listOf(resources)},
          {"uses_claims", usesClaims},
          {"reports_health", reportsHealth}};
}

std::string describeTelemetry(const Json& telemetry) {
  const std::string api = textAt(telemetry, "dra_api");
  std::string text =
      fmt::format("Kubernetes {}, {}", textAt(telemetry, "version"), api.empty() ? "without DRA" : "with " + api);
  const auto drivers = textsAt(telemetry, "dra_drivers");
  const auto resources = textsAt(telemetry, "plugin_resources");
  if (!drivers.empty()) text += fmt::format("; driver {}", fmt::join(drivers, ", "));
  if (!resources.empty()) text += fmt::format("; {} requested", fmt::join(resources, ", "));
  if (textAt(telemetry, "reports_health") == "true") return text + "; the pods report device health";
  return resources.empty() && textAt(telemetry, "uses_claims") != "true" ? text
                                                                         : text + "; no device health in the pods";
}

JsonArray deletedPodsOf(std::span<const PodRecord> pods) {
  constexpr size_t kMostDeleted = 16;
  Instant firstTrouble = Instant::max();
  for (const PodRecord& record : pods) {
    const auto end = endOfPod(record.pod);
    const bool failedByItself =
        phaseOf(record.pod) == "Failed" && (!deletionOf(record.pod) || end < deletionOf(record.pod));
    if (end && (failedByItself || conditionHolds(record.pod, "DisruptionTarget")))
      firstTrouble = std::min(firstTrouble, *end);
  }
  JsonArray deleted;
  for (const PodRecord& record : pods) {
    const auto time = deletionOf(record.pod);
    if (time && *time < firstTrouble && *time <= endOfPod(record.pod) && wasSeenDeleted(record.pod) &&
        deleted.size() < kMostDeleted)
      deleted.emplace_back(JsonObject{{"pod", objectName(record.pod)}, {"time", formatRfc3339(*time)}});
  }
  return deleted;
}

JsonArray vanishedPodsOf(std::span<const PodRecord> pods) {
  JsonArray vanished;
  for (const PodRecord& record : pods) {
    if (podHasEnded(record.pod)) continue;
    if (!record.isGone) return {};
    if (!wasSeenDeleted(record.pod) && vanished.empty())
      vanished.emplace_back(JsonObject{{"pod", objectName(record.pod)}});
  }
  return vanished;
}

JsonObject requestOf(const Json& pod, size_t waitingPods, std::span<const Json> claims) {
  int64_t gpus = acceleratorsOf(pod).count;
  for (const std::string& name : claimsOf(pod)) {
    const auto claim = std::ranges::find(claims, name, objectName);
    if (claim == claims.end()) continue;
    for (const Json& request : itemsAt(*claim, "spec.devices.requests"))
      gpus += std::clamp<int64_t>(integerAt(request, "exactly.count").value_or(integerAt(request, "count").value_or(1)),
                                  0, INT32_MAX);
  }
  return {{"gpus", gpus}, {"pods", waitingPods}};
}

JsonObject placementOf(const Cluster& cluster, std::span<const Json> pods, std::span<const Json> earlierPods) {
  std::set<std::string> names;
  std::set<std::string> variables;
  for (const Json& pod : earlierPods) names.insert(nodeOfPod(pod));
  for (const Json& pod : pods) {
    names.insert(nodeOfPod(pod));
    for (const Json& container : itemsAt(pod, "spec.containers")) {
      for (const Json& variable : itemsAt(container, "env")) {
        if (startsWithAny(textAt(variable, "name"), {"NCCL_", "TORCH_NCCL_", "FI_", "UCX_"}))
          variables.insert(fmt::format("{}={}", textAt(variable, "name"), textAt(variable, "value")));
      }
    }
  }
  const auto isNamed = [&](const Json& node) { return names.contains(objectName(node)); };
  const std::vector<Json> nodes = cluster.api.list({nodesResource()}, {}, isNamed).value_or(ApiList()).items;
  JsonObject placement = placeOfPods(pods, nodes);
  placement["nccl_variables"] = listOf(variables);
  JsonObject earlier = placeOfPods(earlierPods, nodes);
  const Json& owner = ownerOf(earlierPods.front());
  earlier["id"] =
      owner.is_null() || owner == ownerOf(pods.front()) ? objectName(earlierPods.front()) : textAt(owner, "name");
  placement["earlier"] = std::move(earlier);
  return placement;
}

}  // namespace inquest
