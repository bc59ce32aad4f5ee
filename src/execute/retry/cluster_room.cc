#include "execute/retry/cluster_room.h"

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "execute/retry/pod_slots.h"
#include "execute/retry/workload_copy.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

ApiResult<ApiList> allNodes(const Cluster& cluster) {
  return cluster.api.list({nodesResource()}, {}, [](Json& node) {
    trimNode(node);
    return true;
  });
}

std::vector<Json> untoleratedTaints(const Json& node, const Json& pod) {
  std::vector<Json> taints;
  for (const Json& taint : itemsAt(node, "spec.taints")) {
    const auto tolerates = [&](const Json& toleration) {
      const auto fits = [&](std::string_view field) {
        return isOneOf(textAt(toleration, field), {"", textAt(taint, field)});
      };
      return fits("key") && fits("effect") &&
             (textAt(toleration, "operator") == "Exists" || textAt(toleration, "value") == textAt(taint, "value"));
    };
    if (textAt(taint, "effect") != "PreferNoSchedule" &&
        std::ranges::none_of(itemsAt(pod, "spec.tolerations"), tolerates))
      taints.push_back(taint);
  }
  return taints;
}

/// Where a DRA driver hands them out, or the pods cannot be read, trying is the only way to know.
bool hasFreeGpus(const Cluster& cluster, const Json& node, const Json& pod) {
  if (!conditionHolds(node, "Ready") || textAt(node, "spec.unschedulable") == "true" ||
      !untoleratedTaints(node, pod).empty())
    return false;
  const AcceleratorRequest request = acceleratorsOf(pod);
  if (request.count == 0) return true;
  int64_t free = parseInteger(entryAt(node, "status.allocatable", request.resource)).value_or(0);
  const auto count = [&](const Json& other) {
    if (!podHasEnded(other) && acceleratorsOf(other).resource == request.resource) free -= acceleratorsOf(other).count;
    return false;
  };
  if (free >= request.count)
    static_cast<void>(
        cluster.api.list({podsResource()}, {{"fieldSelector", "spec.nodeName=" + objectName(node)}}, count));
  return free >= request.count;
}

void addProvisionable(const Cluster& cluster, std::vector<GpuOffer>& offers) {
  const auto pools = cluster.discovery.find("karpenter.sh", "nodepools");
  for (const Json& pool : pools ? cluster.api.list({*pools}).value_or(ApiList()).items : std::vector<Json>()) {
    for (GpuOffer& offer : offers) {
      for (const std::string_view label : offer.isAvailable ? std::span<const std::string_view>() : kGpuTypeLabels) {
        const auto allows = [&](const Json& test) {
          return textAt(test, "key") == label && textAt(test, "operator") == "In" &&
                 std::ranges::count(textsAt(test, "values"), offer.type) > 0;
        };
        if (entryAt(pool, "spec.template.metadata.labels", label) == offer.type ||
            std::ranges::any_of(itemsAt(pool, "spec.template.spec.requirements"), allows))
          offer = {offer.type, std::string(label), offer.memory, true};
      }
    }
  }
}

GpuOffer offerOf(const Cluster& cluster, const std::string& type, std::span<const Json> nodes, const Json& pod) {
  constexpr int kMostCounted = 200;
  GpuOffer offer{type};
  int counted = 0;
  for (const Json& node : nodes) {
    const auto* label =
        std::ranges::find(kGpuTypeLabels, type, [&](std::string_view key) { return objectLabel(node, key); });
    if (label == kGpuTypeLabels.end()) continue;
    for (const std::string_view key : {"nvidia.com/gpu.memory", "karpenter.k8s.aws/instance-gpu-memory"}) {
      if (const auto bytes = parseBytes(objectLabel(node, key) + "Mi"); bytes > 0) offer.memory = bytes;
    }
    if (offer.isAvailable || ++counted > kMostCounted) continue;
    offer.label = *label;
    offer.isAvailable = hasFreeGpus(cluster, node, pod);
  }
  return offer;
}

std::vector<GpuOffer> offersFor(const Cluster& cluster, const ApiResult<ApiList>& nodes, const Json& pod,
                                const RetrySubject& subject) {
  std::vector<GpuOffer> offers;
  if (!subject.declaration || subject.gpuType.empty()) return offers;
  std::vector<GpuType> types = subject.declaration->gpuTypes;
  types.push_back({subject.gpuType});
  offers.reserve(types.size());
  for (const GpuType& type : types)
    offers.push_back(nodes ? offerOf(cluster, type.name, nodes->items, pod)
                           : GpuOffer{type.name, askedGpuTypeOf(pod).first, {}, true});
  addProvisionable(cluster, offers);
  return offers;
}

std::vector<std::string> placementChangesFor(std::span<const Json> nodes, const Json& pod) {
  std::set<std::string> changes;
  const JsonObject* selector = valueAt(pod, "spec.nodeSelector").if_object();
  for (const auto& term : selector == nullptr ? JsonObject() : *selector) {
    if (std::ranges::none_of(
            nodes, [&](const Json& node) { return objectLabel(node, term.key()) == textAt(term.value(), ""); }))
      changes.insert(fmt::format("No node has {}={}: remove it from the nodeSelector, or correct it.",
                                 std::string(term.key()), textAt(term.value(), "")));
  }
  if (changes.empty() && std::ranges::none_of(nodes, [&](const Json& node) { return isSelectedBy(node, pod); }))
    changes.insert("No node meets all of its nodeSelector and required node affinity: loosen one of them.");
  for (const Json& node : nodes) {
    const std::vector<Json> taints = isSelectedBy(node, pod) ? untoleratedTaints(node, pod) : std::vector<Json>();
    const auto unfit = std::ranges::find_if(
        taints, [](const Json& taint) { return isHealthTaint(textAt(taint, "key") + textAt(taint, "value")); });
    if (unfit != taints.end()) {
      changes.insert(fmt::format("The taint {} marks a node as unfit for work, so it must not be tolerated.",
                                 textAt(*unfit, "key")));
      continue;
    }
    for (const Json& taint : taints)
      changes.insert(
          fmt::format("If the nodes that have the taint {0} are meant for this work, add the toleration:\n{{key: {0}, "
                      "operator: Exists, effect: {1}}}",
                      textAt(taint, "key"), textAt(taint, "effect")));
  }
  return {changes.begin(), changes.end()};
}

bool isScalingUp(std::span<const Json> events) {
  Instant asked;
  Instant refused;
  for (const Json& event : events) {
    const std::string reason = textAt(event, "reason");
    if (reason == "TriggeredScaleUp" || (reason == "Nominated" && contains(textAt(event, "message"), "nodeclaim/")))
      asked = std::max(asked, timeOfEvent(event));
    if (reason == "FailedScaleUp") refused = std::max(refused, timeOfEvent(event));
  }
  return asked > refused;
}

}  // namespace

std::optional<int64_t> mostMemoryFor(const Cluster& cluster, const Json& pod) {
  if (cluster.discovery.find("karpenter.sh", "nodepools")) return std::nullopt;
  std::optional<int64_t> most;
  for (const Json& node : allNodes(cluster).value_or(ApiList()).items) {
    const bool offersGpus = acceleratorsOf(pod).count == 0 || acceleratorCapacityOf(node) >= acceleratorsOf(pod).count;
    if (isSelectedBy(node, pod) && offersGpus)
      most = std::max(most, parseBytes(entryAt(node, "status.allocatable", "memory")));
  }
  return most;
}

std::optional<WaitFacts> waitFactsOf(const Cluster& cluster, const OriginalWorkload& original,
                                     const RetrySubject& subject, Instant now) {
  const Json& root = original.object();
  if (ownerHasEnded(root)) return std::nullopt;
  WaitFacts wait{.isScalingUp = isScalingUp(original.objects.events), .isQueued = isManagedByKueue(root)};
  const Json* waiting = nullptr;
  for (const PodRecord& record : original.objects.pods) {
    wait.hasRun = wait.hasRun || !nodeOfPod(record.pod).empty();
    if (record.isGone || podHasEnded(record.pod)) continue;
    if (!nodeOfPod(record.pod).empty()) {
      ++wait.scheduled;
    } else if (waiting == nullptr || (podUsesAccelerator(record.pod) && !podUsesAccelerator(*waiting))) {
      waiting = &record.pod;
    }
  }
  if (waiting == nullptr) {
    if (!original.objects.pods.empty()) return std::nullopt;
    wait.waited = now - creationOf(root);
    return wait;
  }
  wait.waited = now - creationOf(*waiting);
  Json pod = *waiting;
  for (const PodSlot& slot : workerSlotsOf(pod, subject.declaration ? subject.declaration->container : ""))
    wait.requestedMemory = parseBytes(entryAt(slot.resources(), "requests", "memory"));
  const auto nodes = allNodes(cluster);
  wait.offers = offersFor(cluster, nodes, pod, subject);
  if (nodes) wait.placementChanges = placementChangesFor(nodes->items, pod);
  return wait;
}

}  // namespace inquest
