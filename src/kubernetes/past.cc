#include "kubernetes/past.h"

#include <map>

#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

Query atRevision(int64_t revision, Query query = {}) {
  query["resourceVersion"] = std::to_string(revision);
  query["resourceVersionMatch"] = "Exact";
  return query;
}

std::vector<Json> slicesAt(const Cluster& cluster, int64_t revision, const std::string& node) {
  const auto slices = cluster.discovery.slices();
  if (!slices) return {};
  return cluster.api.list({*slices}, atRevision(revision, {{"fieldSelector", "spec.nodeName=" + node}}))
      .value_or(ApiList())
      .items;
}

/// The oldest slice of the device's pool, unless one of them lists the device.
const Json* sliceWithout(const Json& allocated, const std::vector<Json>& slices) {
  const Json* oldest = nullptr;
  for (const Json& slice : slices) {
    if (valueAt(slice, "spec.pool.name") != valueAt(allocated, "pool") ||
        valueAt(slice, "spec.driver") != valueAt(allocated, "driver"))
      continue;
    for (const Json& device : itemsAt(slice, "spec.devices")) {
      if (valueAt(device, "name") == valueAt(allocated, "device")) return nullptr;
    }
    if (oldest == nullptr || revisionOf(slice) < revisionOf(*oldest)) oldest = &slice;
  }
  return oldest;
}

class PastReader {
 public:
  PastReader(const Cluster& cluster, WorkloadObjects& objects)
      : cluster_(cluster), objects_(objects), pods_{podsResource(), objectSpace(objects.root)} {
    for (PodRecord& record : objects.pods) byUid_[objectUid(record.pod)] = &record;
  }

  /// A revision of the cluster at which the pod had not yet ended. Each revision of an object gives the way to the one
  /// before it.
  std::optional<int64_t> findLiveRevision(PodRecord& record) {
    constexpr int kMostSteps = 12;
    constexpr int kMostUnknowns = 2;
    int unknowns = 0;
    std::optional<int64_t> live;
    const Query named{{"fieldSelector", "metadata.name=" + objectName(record.pod)}};
    int64_t revision = podHasEnded(record.pod) ? revisionOf(record.pod) - 1
                                               : std::max(revisionOf(record.pod), revisionInEvents(record));
    for (int steps = 0; steps < kMostSteps && revision > 0; ++steps) {
      auto then = cluster_.api.list(pods_, atRevision(revision, named));
      if (!then) problem = then.error();
      if (!then || then->items.empty() || objectUid(then->items.front()) != objectUid(record.pod)) break;
      const Json& pod = then->items.front();
      addRevision(record, pod);
      if (!podHasEnded(pod) && !live) live = revision;
      // It may have been Unhealthy before its driver fell silent.
      if (live && (!showsHealth(pod, "Unknown") || ++unknowns > kMostUnknowns)) break;
      revision = revisionOf(pod) - 1;
    }
    return live;
  }

  /// All of the run's pods at the revision, and each change since.
  void replayFrom(int64_t revision) {
    const auto take = [&](Json& pod) {
      if (const auto found = byUid_.find(objectUid(pod)); found != byUid_.end())
        addRevision(*found->second, std::move(pod));
      return false;
    };
    static_cast<void>(cluster_.api.list(pods_, atRevision(revision, objects_.podQuery), take));
    Query query = objects_.podQuery;
    query["resourceVersion"] = std::to_string(revision);
    static_cast<void>(cluster_.api.watch(pods_, query, std::chrono::seconds(3), std::chrono::milliseconds(300),
                                         [&](std::string_view, Json& pod) { take(pod); }));
  }

  void readAllocationsAt(int64_t revision, const Json& pod) {
    const auto claims = cluster_.discovery.claims();
    if (!claims || !lacksAllocation(pod, objects_.claims)) return;
    const auto isOurs = [&](const Json& claim) {
      return std::ranges::any_of(itemsAt(claim, "status.reservedFor"),
                                 [&](const Json& user) { return byUid_.contains(textAt(user, "uid")); });
    };
    auto then = cluster_.api.list({*claims, pods_.space}, atRevision(revision), isOurs);
    if (!then) problem = then.error();
    for (Json& claim : then.value_or(ApiList()).items) objects_.claims.push_back(std::move(claim));
    for (Json& slice : slicesAt(cluster_, revision, nodeOfPod(pod))) objects_.slices.push_back(std::move(slice));
  }

  int64_t revisionInEvents(const PodRecord& record) const {
    int64_t revision = 0;
    for (const Json& event : objects_.events) {
      if (textAt(event, "involvedObject.uid") == objectUid(record.pod))
        revision = std::max(revision, integerAt(event, "involvedObject.resourceVersion").value_or(0));
    }
    return revision;
  }

  std::optional<ApiError> problem;

 private:
  const Cluster& cluster_;
  WorkloadObjects& objects_;
  ApiPlace pods_;
  std::map<std::string, PodRecord*> byUid_;
};

bool hasErasedPast(const PodRecord& record) {
  if (record.isGone && !podHasEnded(record.pod)) return true;
  return phaseOf(record.pod) == "Failed" && podUsesAccelerator(record.pod) && !nodeOfPod(record.pod).empty() &&
         !reportsDeviceHealth(record.pod);
}

}  // namespace

void addRevision(PodRecord& record, Json revision) {
  std::vector<Json> known;
  for (Json* one : {&revision, &record.withHealth, &record.pod}) {
    if (one->is_object()) known.push_back(std::exchange(*one, nullptr));
  }
  std::ranges::stable_sort(known, {}, revisionOf);
  const Json* telling = nullptr;
  for (const Json& pod : known) {
    // A driver that falls silent has not taken back what it said.
    const bool saysLess = telling != nullptr && showsHealth(*telling, "Unhealthy") && !showsHealth(pod, "Unhealthy") &&
                          showsHealth(pod, "Unknown");
    if (reportsDeviceHealth(pod) && !saysLess) telling = &pod;
  }
  if (telling != nullptr && revisionOf(*telling) != revisionOf(known.back())) record.withHealth = *telling;
  // The last step of a deletion overwrites the time at which it was asked for.
  const auto asked = std::ranges::find_if(
      known, [](const Json& pod) { return integerAt(pod, "metadata.deletionGracePeriodSeconds") > 0; });
  for (const std::string_view key : {"deletionTimestamp", "deletionGracePeriodSeconds"}) {
    if (asked != known.end()) known.back().at("metadata").as_object()[key] = Json(valueAt(asked->at("metadata"), key));
  }
  record.pod = std::move(known.back());
}

bool lacksAllocation(const Json& pod, const std::vector<Json>& claims) {
  const auto isPod = [uid = objectUid(pod)](const Json& user) { return textAt(user, "uid") == uid; };
  return !claimsOf(pod).empty() && !nodeOfPod(pod).empty() && std::ranges::none_of(claims, [&](const Json& claim) {
    return std::ranges::any_of(itemsAt(claim, "status.reservedFor"), isPod);
  });
}

void recoverWithdrawnDevices(const Cluster& cluster, WorkloadObjects& objects) {
  constexpr int kMostLists = 6;
  int lists = 0;
  for (const Json& claim : objects.claims) {
    for (const Json& allocated : itemsAt(claim, "status.allocation.devices.results")) {
      for (const Json* slice = nullptr;
           (slice = sliceWithout(allocated, objects.slices)) != nullptr && lists++ < kMostLists;) {
        const std::vector<Json> before = slicesAt(cluster, revisionOf(*slice) - 1, textAt(*slice, "spec.nodeName"));
        if (before.empty()) break;
        objects.slices.insert(objects.slices.end(), before.begin(), before.end());
      }
    }
  }
}

void recoverPast(const Cluster& cluster, WorkloadObjects& objects) {
  constexpr size_t kMostWalks = 3;
  std::vector<PodRecord*> ended;
  for (PodRecord& record : objects.pods) {
    if (hasErasedPast(record)) ended.push_back(&record);
  }
  std::ranges::stable_sort(ended, {}, [](const PodRecord* record) { return endOfPod(record->pod); });
  // The first to end may be the cause of the rest. After a retry, the last is.
  const bool needsReplay = ended.size() > 1 || (!ended.empty() && ended.front()->isGone);
  if (ended.size() > kMostWalks) ended.erase(ended.begin() + kMostWalks - 1, ended.end() - 1);
  PastReader past(cluster, objects);
  std::optional<int64_t> earliest;
  for (PodRecord* record : ended) {
    const auto revision = past.findLiveRevision(*record);
    if (!revision) continue;
    earliest = std::min(earliest.value_or(*revision), *revision);
    past.readAllocationsAt(*revision, record->pod);
  }
  if (earliest && needsReplay) past.replayFrom(*earliest);
  const bool isLost = std::ranges::any_of(ended, [&](const PodRecord* record) {
    return revisionOf(record->pod) == 0 || lacksAllocation(record->pod, objects.claims);
  });
  if (past.problem && isLost) {
    objects.gaps.push_back(
        {"What Kubernetes erased when the pods ended",
         past.problem->isExpired()
             ? "the cluster keeps its past for 5 to 10 minutes only; inquest serve records it in time"
             : past.problem->message,
         {}});
  }
}

}  // namespace inquest
