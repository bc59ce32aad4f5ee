#include "execute/retry/original_workload.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "execute/retry/pod_slots.h"
#include "execute/retry/workload_copy.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"
#include "kubernetes/queues.h"

namespace inquest {
namespace {

/// A pod that was deleted by force runs on while its kubelet is cut off.
std::string whyMayRunUnseen(const Cluster& cluster, const std::string& name) {
  const auto node = cluster.api.get({nodesResource(), {}, name});
  const auto isFence = [](const Json& taint) { return textAt(taint, "key") == "node.kubernetes.io/out-of-service"; };
  if (node ? conditionHolds(*node, "Ready") || std::ranges::any_of(itemsAt(*node, "spec.taints"), isFence)
           : node.error().isAbsent())
    return {};
  return fmt::format(
      "it may still run on {}, which is not known to answer; delete that node, or taint it out-of-service, once it is "
      "off",
      name);
}

bool isWithdrawn(const Json& workload) {
  const std::string_view path = suspensionPathOf(workload);
  return !path.empty() && textAt(workload, path) == "true" && !isManagedByKueue(workload) &&
         entryAt(workload, "metadata.annotations", kAwaitsStart).empty();
}

}  // namespace

ApiResult<OriginalWorkload> findOriginal(const Cluster& cluster, const std::string& space, const ApiResource& resource,
                                         const std::string& name) {
  constexpr int kLongestChain = 4;
  WorkloadTarget target{resource, name};
  for (int depth = 0;; ++depth) {
    auto objects = findWorkload(cluster, space, target);
    if (!objects) return tl::unexpected(objects.error());
    if (std::ranges::any_of(objects->pods, &PodRecord::isGone)) recoverPast(cluster, *objects);
    if (target.resource.kind == "Pod") objects->root = objects->pods.front().pod;
    const Json& owner = ownerOf(objects->root);
    const auto ownersResource = cluster.discovery.resourceOf(owner);
    // Each of a CronJob's Jobs is a run of its own.
    if (owner.is_null() || !ownersResource || !ownersResource->isNamespaced || ownersResource->kind == "CronJob" ||
        depth == kLongestChain)
      return OriginalWorkload{target.resource, std::move(*objects)};
    target = {*ownersResource, textAt(owner, "name")};
  }
}

std::string whyPodsMayRun(const Cluster& cluster, const OriginalWorkload& original,
                          std::span<const std::string> heldNodes) {
  for (const Gap& gap : original.objects.gaps) {
    if (gap.what == "The pods" || gap.what.starts_with("Which pods")) return "its pods cannot be listed: " + gap.why;
  }
  std::set<std::string> unsure(heldNodes.begin(), heldNodes.end());
  for (const PodRecord& record : original.objects.pods) {
    if (podHasEnded(record.pod)) unsure.erase(nodeOfPod(record.pod));
  }
  for (const PodRecord& record : original.objects.pods) {
    if (podHasEnded(record.pod)) continue;
    if (!record.isGone) return fmt::format("its pod {} has not ended", objectName(record.pod));
    unsure.insert(nodeOfPod(record.pod));
  }
  unsure.erase("");
  for (const std::string& node : unsure) {
    if (std::string why = whyMayRunUnseen(cluster, node); !why.empty()) return why;
  }
  return {};
}

std::string whyStillAlive(const Cluster& cluster, const OriginalWorkload& original,
                          std::span<const std::string> heldNodes) {
  if (original.resource.kind != "Pod" && !ownerHasEnded(original.object()))
    return isManagedByKueue(original.object()) ? "it has not ended, and Kueue requeues it by itself"
                                               : "it has not ended, and its own retries are not spent";
  return whyPodsMayRun(cluster, original, heldNodes);
}

ApiResult<std::string> findRival(const Cluster& cluster, const OriginalWorkload& original) {
  const Json& root = original.object();
  const std::string copy = nameOfCopy(root);
  const std::string origin =
      objectLabel(root, kOriginLabel).empty() ? objectUid(root) : objectLabel(root, kOriginLabel);
  const auto kin = cluster.api.list({original.resource, objectSpace(root)},
                                    {{"labelSelector", fmt::format("{}={}", kOriginLabel, origin)}});
  if (!kin) return tl::unexpected(kin.error());
  bool hasStartedCopy = false;
  for (const Json& other : kin->items) {
    hasStartedCopy =
        hasStartedCopy || (objectName(other) == copy && entryAt(other, "metadata.annotations", kAwaitsStart).empty());
    if (objectUid(other) != objectUid(root) && objectName(other) != copy && !ownerHasEnded(other) &&
        !podHasEnded(other) && !isWithdrawn(other))
      return targetOfWorkload(other);
  }
  std::set<std::string> works;
  std::set<std::string> own;
  std::optional<Instant> firstEnd;
  for (const PodRecord& record : original.objects.pods) {
    own.insert(objectUid(record.pod));
    if (!itemsAt(record.pod, "spec.containers").empty()) works.insert(workOf(record.pod));
    if (const auto end = endOfPod(record.pod)) firstEnd = std::min(firstEnd.value_or(*end), *end);
  }
  if (hasStartedCopy || !firstEnd) return "";
  const auto isRival = [&](const Json& pod) {
    const bool isOfCopy = objectName(pod) == copy || textAt(ownerOf(pod), "name").starts_with(copy);
    return !isOfCopy && phaseOf(pod) != "Failed" && creationOf(pod) >= *firstEnd && !own.contains(objectUid(pod)) &&
           works.contains(workOf(pod));
  };
  return cluster.api.list({podsResource(), objectSpace(root)}, {}, isRival).map([](const ApiList& rivals) {
    return rivals.items.empty() ? std::string() : targetOfWorkload(rivals.items.front());
  });
}

Json admissionOf(const Cluster& cluster, const Json& workload) {
  const auto workloads = kueueResource(cluster, "workloads");
  if (!workloads || !isManagedByKueue(workload)) return {};
  const auto isIts = [&](const Json& admission) { return textAt(ownerOf(admission), "uid") == objectUid(workload); };
  const ApiList found = cluster.api.list({*workloads, objectSpace(workload)}, {}, isIts).value_or(ApiList());
  return found.items.empty() ? Json() : found.items.front();
}

std::string workOf(const Json& pod) {
  std::string work = programOf(pod);
  for (const Json& container : itemsAt(pod, "spec.containers")) {
    for (const Json& variable : itemsAt(container, "env")) {
      // Operators fill these in from the workload's name.
      if (!startsWithAny(textAt(variable, "name"), {"MASTER_", "PET_", "TF_CONFIG", "COORDINATOR_", "OMPI_"}))
        work += packJson(variable);
    }
  }
  // The same program on another volume or configuration is other work.
  for (const Json& volume : itemsAt(pod, "spec.volumes"))
    work += textAt(volume, "persistentVolumeClaim.claimName") + textAt(volume, "configMap.name");
  return sha256Of(work);
}

}  // namespace inquest
