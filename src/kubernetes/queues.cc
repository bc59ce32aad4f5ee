#include "kubernetes/queues.h"

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {

std::vector<Json> findQueueObjects(const Cluster& cluster, WorkloadObjects& objects) {
  const auto workloads = kueueResource(cluster, "workloads");
  if (!workloads) return {};
  std::set<std::string> uids;
  for (const Json& owner : objects.owners) uids.insert(objectUid(owner));
  for (const PodRecord& record : objects.pods) uids.insert({objectUid(record.pod), textAt(ownerOf(record.pod), "uid")});
  const auto isOurs = [&](Json& workload) {
    // Its pod sets repeat the templates, which the run's own objects have.
    if (valueAt(workload, "spec").is_object()) workload.at("spec").as_object().erase("podSets");
    return std::ranges::any_of(itemsAt(workload, "metadata.ownerReferences"),
                               [&](const Json& owner) { return uids.contains(textAt(owner, "uid")); });
  };
  const std::string space = objectSpace(objects.root);
  std::vector<Json> found = objects.take(cluster.api.list({*workloads, space}, {}, isOurs), "Kueue's admission");
  const auto follow = [&](std::string_view plural, std::string_view path) {
    const auto resource = kueueResource(cluster, plural);
    if (found.empty() || !resource || textAt(found.back(), path).empty()) return;
    auto queue = cluster.api.get({*resource, space, textAt(found.back(), path)});
    if (queue) {
      found.push_back(std::move(*queue));
    } else if (!queue.error().isAbsent()) {
      objects.gaps.push_back({"Kueue's " + resource->kind, queue.error().message, {}});
    }
  };
  follow("localqueues", "spec.queueName");
  follow("clusterqueues", "spec.clusterQueue");
  return found;
}

std::vector<Json> findAutoscalerObjects(const Cluster& cluster, WorkloadObjects& objects) {
  const auto pools = cluster.discovery.find("karpenter.sh", "nodepools");
  if (!pools) return {};
  std::vector<Json> found = objects.take(cluster.api.list({*pools}), "Karpenter's node pools");
  std::set<std::string> claims;
  for (const Json& event : objects.events) {
    const std::string message = textAt(event, "message");
    if (textAt(event, "reason") != "Nominated") continue;
    for (const std::string_view word : split(message, ' ')) {
      if (word.starts_with("nodeclaim/")) claims.emplace(baseName(word.substr(0, word.find(','))));
    }
  }
  if (claims.empty()) return found;
  const auto isOurs = [&](const Json& event) {
    return textAt(event, "type") == "Warning" && claims.contains(textAt(event, "involvedObject.name"));
  };
  for (Json& event : objects.take(cluster.api.list({eventsResource(), "default"},
                                                   {{"fieldSelector", "involvedObject.kind=NodeClaim"}}, isOurs),
                                  "Why Karpenter's new node has not come"))
    found.push_back(std::move(event));
  return found;
}

}  // namespace inquest
