#include "server/recalled_run.h"

#include <fmt/format.h>

#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"
#include "server/pod_recorder.h"

namespace inquest {
namespace {

using Revisions = std::vector<StoredObject>;

/// A fault that shows this long after a failure may still be its cause.
constexpr std::chrono::minutes kFaultsLag{5};

/// Of each object, the revision that stood at the time. One that the server met later counts from its creation.
std::vector<const StoredObject*> standingAt(const Revisions& revisions, Instant time) {
  std::map<std::string, const StoredObject*> byUid;
  for (const StoredObject& revision : revisions) {
    if (revision.seen <= time || (!byUid.contains(revision.uid) && creationOf(revision.object) <= time))
      byUid[revision.uid] = &revision;
  }
  std::vector<const StoredObject*> standing;
  for (const auto& [uid, revision] : byUid) {
    if (revision->object.is_object()) standing.push_back(revision);
  }
  return standing;
}

/// A second is added, since a pod's times are cut to whole ones.
Instant startOfPod(const Json& pod) {
  return instantAt(pod, "status.startTime").value_or(creationOf(pod)) + std::chrono::seconds(1);
}

Json machineAmong(const Revisions& nodes, const Json& pod) {
  const auto standing = standingAt(nodes, startOfPod(pod));
  return standing.empty() ? Json() : std::ranges::max(standing, {}, [](const StoredObject* node) {
                                       return creationOf(node->object);
                                     })->object;
}

/// What stood at the moment, and what came soon after.
void chooseAround(const Revisions& revisions, Instant moment, std::set<const StoredObject*>& chosen) {
  for (const StoredObject* standing : standingAt(revisions, moment)) chosen.insert(standing);
  for (const StoredObject& revision : revisions) {
    if (revision.object.is_object() && revision.seen > moment && revision.seen < moment + kFaultsLag)
      chosen.insert(&revision);
  }
}

void recallNode(Site& site, const std::string& name, const std::vector<const Json*>& pods, Instant now,
                WorkloadObjects& objects) {
  Instant first = Instant::max();
  Instant last = Instant::min();
  for (const Json* pod : pods) {
    for (const Instant time : {startOfPod(*pod), momentOf(*pod, now), endOfPod(*pod).value_or(now)}) {
      first = std::min(first, time);
      last = std::max(last, time + kFaultsLag);
    }
  }
  const Revisions nodes = site.store.revisionsBetween("Node", "node/" + name, first, last);
  const Revisions slices = site.store.revisionsBetween("ResourceSlice", "node/" + name, first, last);
  std::set<std::string> machines;
  std::set<const StoredObject*> chosenNodes;
  std::set<const StoredObject*> chosenSlices;
  for (const Json* pod : pods) {
    machines.insert(objectUid(machineAmong(nodes, *pod)));
    for (const Instant moment : {momentOf(*pod, now), endOfPod(*pod).value_or(now)}) {
      chooseAround(nodes, moment, chosenNodes);
      if (!claimsOf(*pod).empty()) chooseAround(slices, moment, chosenSlices);
    }
    // A device that failed may have left its slice since.
    for (const StoredObject* slice :
         claimsOf(*pod).empty() ? std::vector<const StoredObject*>() : standingAt(slices, startOfPod(*pod)))
      chosenSlices.insert(slice);
  }
  for (const StoredObject* node : chosenNodes) {
    if (machines.contains(node->uid)) objects.nodes.push_back(node->object);
  }
  for (const StoredObject* slice : chosenSlices) {
    const Json& owner = ownerOf(slice->object);
    if (textAt(owner, "kind") != "Node" || machines.contains("") || machines.contains(textAt(owner, "uid")))
      objects.slices.push_back(slice->object);
  }
  for (StoredObject& event : site.store.objects("Event", "node/" + name))
    objects.nodeEvents.push_back(std::move(event.object));
}

void recallRoot(Site& site, const RunRecord& run, WorkloadObjects& objects) {
  objects.root = run.root;
  if (const auto own =
          std::ranges::find(objects.pods, run.id, [](const PodRecord& record) { return objectUid(record.pod); });
      own != objects.pods.end()) {
    objects.root = own->pod;
    objects.isRootGone = own->isGone;
    objects.podQuery = {{"fieldSelector", "metadata.name=" + run.name}};
    return;
  }
  const auto loaded = site.cluster->discovery.version().empty() ? site.cluster->discovery.load() : ApiResult<void>();
  const auto resource = site.cluster->discovery.resourceOf(run.root);
  auto fresh = resource ? site.cluster->api.get({*resource, run.space, run.name})
                        : tl::unexpected(loaded ? ApiError{404, {}} : loaded.error());
  objects.isRootGone = fresh ? objectUid(*fresh) != run.id : fresh.error().isAbsent();
  if (fresh && !objects.isRootGone) {
    dropSecrets(objects.root = std::move(*fresh));
    if (objects.root != run.root) site.store.setRoot(run.id, objects.root);
  } else if (!objects.isRootGone) {
    objects.gaps.push_back({fmt::format("The state of the {} itself", run.kind), fresh.error().message, {}});
  }
  objects.owners.push_back(objects.root);
  for (StoredObject& owner : site.store.objects("Owner", run.id)) {
    if (owner.uid != run.id) objects.owners.push_back(std::move(owner.object));
  }
}

/// The server was away for longer than the watch could replay.
void recoverMissedClaims(Site& site, WorkloadObjects& objects, Instant now) {
  const auto wasMissed = [&](const PodRecord& record) {
    return phaseOf(record.pod) == "Failed" && endOfPod(record.pod) > now - std::chrono::minutes(15) &&
           lacksAllocation(record.pod, objects.claims);
  };
  if (std::ranges::none_of(objects.pods, wasMissed)) return;
  recoverPast(*site.cluster, objects);
  for (const Json& claim : objects.claims) {
    for (const Json& user : itemsAt(claim, "status.reservedFor"))
      site.store.putObject({"ResourceClaim", textAt(user, "uid"), objectUid(claim), {}, now, claim});
  }
  for (PodRecord& record : objects.pods) {
    dropSecrets(record.pod);
    dropSecrets(record.withHealth);
    if (record.withHealth.is_object())
      site.store.putObject({"Recovered", objectUid(record.pod), objectUid(record.pod), {}, now, record.withHealth});
  }
}

}  // namespace

Instant momentOf(const Json& pod, Instant now) {
  std::optional<Instant> moment = endOfPod(pod);
  for (const Json& container : moment ? std::span<const Json>() : itemsAt(pod, "status.containerStatuses"))
    moment = std::max({moment, instantAt(container, "state.terminated.finishedAt"),
                       instantAt(container, "lastState.terminated.finishedAt")});
  return moment.value_or(now);
}

Json machineOf(Site& site, const Json& pod) {
  const Instant start = startOfPod(pod);
  return machineAmong(site.store.revisionsBetween("Node", "node/" + nodeOfPod(pod), start, start), pod);
}

WorkloadObjects recallWorkload(Site& site, const RunRecord& run, Instant now) {
  WorkloadObjects objects;
  const auto addAll = [&](const std::string& kind, const std::string& subject, std::vector<Json>& list) {
    for (StoredObject& stored : site.store.objects(kind, subject)) list.push_back(std::move(stored.object));
  };
  for (StoredPod& stored : site.store.podsOf(run.id)) {
    addAll("Event", stored.uid, objects.events);
    addAll("ResourceClaim", stored.uid, objects.claims);
    for (const std::string& claim : nodeOfPod(stored.pod).empty() ? claimsOf(stored.pod) : std::vector<std::string>())
      addAll("ResourceClaim", fmt::format("claim/{}/{}", run.space, claim), objects.claims);
    PodRecord& record = objects.pods.emplace_back(
        PodRecord{std::move(stored.pod), std::move(stored.withHealth), stored.isGone, std::move(stored.healthChanges)});
    for (StoredObject& recovered : site.store.objects("Recovered", stored.uid))
      addRevision(record, std::move(recovered.object));
  }
  recallRoot(site, run, objects);
  for (const Json& owner : objects.owners) addAll("Event", objectUid(owner), objects.events);
  // An event can name any UID.
  std::erase_if(objects.events, [&](const Json& event) { return objectSpace(event) != run.space; });
  recoverMissedClaims(site, objects, now);
  std::map<std::string, std::vector<const Json*>> podsByNode;
  for (const PodRecord& record : objects.pods) podsByNode[nodeOfPod(record.pod)].push_back(&record.pod);
  podsByNode.erase("");
  for (const auto& [name, pods] : podsByNode) recallNode(site, name, pods, now, objects);
  return objects;
}

}  // namespace inquest
