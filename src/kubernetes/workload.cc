#include "kubernetes/workload.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

constexpr size_t kMostGonePods = 512;

/// Follows owner references, with one list for each kind on the way.
class Lineage {
 public:
  Lineage(const Cluster& cluster, WorkloadObjects& objects) : cluster_(cluster), objects_(objects) {
    descendants_.insert(objectUid(objects.root));
  }

  void learn(const Json& object) { known_.emplace(objectUid(object), object); }

  /// Whether the object is the root or under it. Those on the way are added to the run's owners.
  bool leadsToRoot(const Json& reference) {
    constexpr size_t kLongestChain = 8;
    std::vector<const Json*> chain;
    for (const Json* link = &reference; !descendants_.contains(textAt(*link, "uid")); link = &ownerOf(*chain.back())) {
      const Json* object = link->is_null() || chain.size() == kLongestChain ? nullptr : lookUp(*link);
      if (object == nullptr) return false;
      chain.push_back(object);
    }
    for (const Json* object : chain) {
      descendants_.insert(objectUid(*object));
      if (textAt(*object, "kind") != "Pod") objects_.owners.push_back(*object);
    }
    return true;
  }

  std::vector<Gap> gaps;

 private:
  const Json* lookUp(const Json& reference) {
    const auto resource = cluster_.discovery.resourceOf(reference);
    // A secret or a volume owns no pods, and must not be read for nothing.
    const bool mayOwnPods = resource && resource->isNamespaced &&
                            (!resource->group.empty() || resource->plural == "replicationcontrollers");
    if (mayOwnPods && listed_.insert(resource->group + "/" + resource->plural).second) {
      const auto all = cluster_.api.list({*resource, objectSpace(objects_.root)});
      if (!all) gaps.push_back({"Which pods belong to it through a " + resource->kind, all.error().message, {}});
      for (const Json& object : all ? all->items : std::vector<Json>()) learn(object);
    }
    const auto found = known_.find(textAt(reference, "uid"));
    return found == known_.end() ? nullptr : &found->second;
  }

  const Cluster& cluster_;
  WorkloadObjects& objects_;
  std::map<std::string, Json> known_;
  std::set<std::string> descendants_;
  std::set<std::string> listed_;
};

std::string selectorOfJob(const Json& root) {
  const JsonObject* labels = valueAt(root, "spec.selector.matchLabels").if_object();
  if (textAt(root, "apiVersion") != "batch/v1" || labels == nullptr) return {};
  std::vector<std::string> terms;
  for (const auto& label : *labels)
    terms.push_back(fmt::format("{}={}", std::string(label.key()), textAt(label.value(), "")));
  return fmt::to_string(fmt::join(terms, ","));
}

/// Events outlive their subject by an hour.
ApiResult<void> findRoot(const Cluster& cluster, const std::string& space, const WorkloadTarget& target,
                         WorkloadObjects& objects) {
  if (target.name.empty()) {
    objects.root = stubOf(JsonObject{{"name", target.selector}}, space);
    objects.podQuery = {{"labelSelector", target.selector}};
    return {};
  }
  auto root = cluster.api.get({target.resource, space, target.name});
  if (!root && root.error().isAbsent()) {
    const auto events = cluster.api.list({eventsResource(), space},
                                         {{"fieldSelector", fmt::format("involvedObject.name={},involvedObject.kind={}",
                                                                        target.name, target.resource.kind)}});
    objects.isRootGone = events && !events->items.empty();
    if (objects.isRootGone)
      root = stubOf(valueAt(std::ranges::max(events->items, {}, timeOfEvent), "involvedObject"), space);
  }
  if (!root) return tl::unexpected(root.error());
  objects.root = std::move(*root);
  const bool isPod = target.resource.kind == "Pod";
  objects.podQuery = {{"fieldSelector", isPod ? "metadata.name=" + target.name : ""},
                      {"labelSelector", selectorOfJob(objects.root)}};
  if (isPod) {
    objects.pods.push_back({objects.root, {}, objects.isRootGone});
  } else {
    objects.owners.push_back(objects.root);
  }
  return {};
}

void findPods(const Cluster& cluster, bool isSelector, Lineage& lineage, WorkloadObjects& objects) {
  std::vector<Json> pods =
      objects.take(cluster.api.list({podsResource(), objectSpace(objects.root)}, objects.podQuery), "The pods");
  // A LeaderWorkerSet's workers hang from its leader pod.
  for (const Json& pod : pods) lineage.learn(JsonObject{{"kind", "Pod"}, {"metadata", valueAt(pod, "metadata")}});
  for (Json& pod : pods) {
    if (isSelector || lineage.leadsToRoot(ownerOf(pod))) objects.pods.push_back({std::move(pod)});
  }
}

/// Empty for any other event.
std::string podMadeIn(const Json& event) {
  const std::string message = textAt(event, "message");
  return contains(message, "Created pod: ") ? message.substr(message.rfind(' ') + 1) : "";
}

/// An owner's events name the pods that it made, also those that are gone.
void addGonePods(const std::vector<Json>& events, const std::set<std::string>& ownerUids, WorkloadObjects& objects) {
  std::map<std::string, const Json*> makers;
  for (const Json& event : events) {
    if (const std::string made = podMadeIn(event);
        !made.empty() && ownerUids.contains(textAt(event, "involvedObject.uid")))
      makers[made] = &event;
  }
  std::set<std::string> seen;
  for (const PodRecord& record : objects.pods) seen.insert(objectUid(record.pod));
  const size_t most = objects.pods.size() + kMostGonePods;
  for (const Json& event : events) {
    const Json& subject = valueAt(event, "involvedObject");
    const auto maker = makers.find(textAt(subject, "name"));
    if (textAt(subject, "kind") != "Pod" || maker == makers.end() || timeOfEvent(event) < creationOf(objects.root) ||
        objects.pods.size() == most || !seen.insert(textAt(subject, "uid")).second)
      continue;
    Json stub = stubOf(subject, objectSpace(objects.root));
    stub.at("metadata").as_object()["ownerReferences"] = JsonArray{valueAt(*maker->second, "involvedObject")};
    objects.pods.push_back({std::move(stub), {}, true});
  }
}

/// A gone pod began with its first event, and ended with its last.
void dateGonePods(WorkloadObjects& objects) {
  for (PodRecord& record : objects.pods) {
    if (!record.isGone) continue;
    std::set<Instant> times;
    for (const Json& event : objects.events) {
      if (textAt(event, "involvedObject.uid") == objectUid(record.pod))
        times.insert({creationOf(event), timeOfEvent(event)});
    }
    if (times.empty()) continue;
    JsonObject& metadata = record.pod.at("metadata").as_object();
    metadata["creationTimestamp"] = formatRfc3339(*times.begin());
    metadata["deletionTimestamp"] = formatRfc3339(*times.rbegin());
  }
}

/// A pod's events are listed before its owner's. But a controller names it after that owner, cutting a long name short.
bool isNamedAfterOwner(const std::string& name, const WorkloadObjects& objects) {
  constexpr size_t kSurelyKept = 40;
  return std::ranges::any_of(
      objects.owners, [&](const Json& owner) { return name.starts_with(objectName(owner).substr(0, kSurelyKept)); });
}

void findEvents(const Cluster& cluster, Lineage& lineage, WorkloadObjects& objects) {
  const bool isPod = textAt(objects.root, "kind") == "Pod";
  std::set<std::string> podUids;
  for (const PodRecord& record : objects.pods) podUids.insert(objectUid(record.pod));
  std::set<std::string> madePods;
  // A busy namespace has tens of thousands, so the others are dropped page by page.
  const auto mayBeOfRun = [&](const Json& event) {
    const Json& subject = valueAt(event, "involvedObject");
    // An owner in between may have failed to make any pod.
    if (!objects.owners.empty() && textAt(event, "type") == "Warning" && textAt(subject, "kind") != "Pod")
      lineage.leadsToRoot(subject);
    const std::string uid = textAt(subject, "uid");
    const std::string name = textAt(subject, "name");
    if (std::ranges::none_of(objects.owners, [&](const Json& owner) { return objectUid(owner) == uid; }))
      return podUids.contains(uid) || madePods.contains(name) || isNamedAfterOwner(name, objects);
    madePods.insert(podMadeIn(event));
    return true;
  };
  std::vector<Json> events = objects.take(
      cluster.api.list({eventsResource(), objectSpace(objects.root)},
                       {{"fieldSelector", isPod ? "involvedObject.uid=" + objectUid(objects.root) : ""}}, mayBeOfRun),
      "The events");
  std::set<std::string> uids;
  for (const Json& owner : objects.owners) uids.insert(objectUid(owner));
  addGonePods(events, uids, objects);
  for (const PodRecord& record : objects.pods) uids.insert(objectUid(record.pod));
  for (Json& event : events) {
    if (uids.contains(textAt(event, "involvedObject.uid")) && !isOwnEvent(event))
      objects.events.push_back(std::move(event));
  }
  dateGonePods(objects);
}

void findClaims(const Cluster& cluster, WorkloadObjects& objects) {
  std::set<std::string> names;
  for (const PodRecord& record : objects.pods) {
    for (std::string& name : claimsOf(record.pod)) names.insert(std::move(name));
  }
  const auto resource = cluster.discovery.claims();
  if (names.empty() || !resource) return;
  const auto isOurs = [&](const Json& claim) { return names.contains(objectName(claim)); };
  objects.claims = objects.take(cluster.api.list({*resource, objectSpace(objects.root)}, {}, isOurs),
                                "Which devices the pods were given");
}

}  // namespace

std::set<std::string> WorkloadObjects::nodeNames() const {
  std::set<std::string> names;
  for (const PodRecord& record : pods) names.insert(nodeOfPod(record.pod));
  names.erase("");
  return names;
}

std::vector<Json> WorkloadObjects::take(ApiResult<ApiList> list, std::string what) {
  if (list) return std::move(list->items);
  if (std::ranges::find(gaps, what, &Gap::what) == gaps.end())
    gaps.push_back({std::move(what), list.error().message, {}});
  return {};
}

bool isOwnEvent(const Json& event) { return textAt(event, "source.component") == "inquest"; }

ApiResult<WorkloadObjects> findWorkload(const Cluster& cluster, const std::string& space,
                                        const WorkloadTarget& target) {
  WorkloadObjects objects;
  if (const auto found = findRoot(cluster, space, target, objects); !found) return tl::unexpected(found.error());
  Lineage lineage(cluster, objects);
  const bool isSelector = target.name.empty();
  if (objects.pods.empty()) findPods(cluster, isSelector, lineage, objects);
  if (isSelector && objects.pods.empty()) {
    return tl::unexpected(objects.gaps.empty() ? ApiError{404, "no pod matches it"}
                                               : ApiError{0, objects.gaps.front().why});
  }
  findEvents(cluster, lineage, objects);
  if (objects.pods.empty()) objects.gaps.insert(objects.gaps.end(), lineage.gaps.begin(), lineage.gaps.end());
  findClaims(cluster, objects);
  return objects;
}

std::vector<Json> findEarlierPods(const ApiClient& api, const Json& pod, const std::set<std::string>& ownUids) {
  const auto isEarlier = [&, program = programOf(pod)](const Json& other) {
    return podHasEnded(other) && !nodeOfPod(other).empty() && endOfPod(other) <= creationOf(pod) &&
           !ownUids.contains(objectUid(other)) && programOf(other) == program;
  };
  std::vector<Json> pods = api.list({podsResource(), objectSpace(pod)}, {}, isEarlier).value_or(ApiList()).items;
  if (pods.empty()) return pods;
  const Json latest = std::ranges::max(pods, {}, creationOf);
  std::erase_if(pods, [&](const Json& other) {
    return ownerOf(latest).is_null() ? other != latest : ownerOf(other) != ownerOf(latest);
  });
  return pods;
}

}  // namespace inquest
