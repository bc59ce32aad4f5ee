#include "investigate/kubernetes/watch_memory.h"

#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"

namespace inquest {
namespace {

/// Those of `earlier` whose `keyOf` is not in `now`.
template <typename KeyOf>
void addVanished(std::vector<Json>& now, const std::vector<Json>& earlier, KeyOf keyOf) {
  std::set<std::string> known;
  for (const Json& object : now) known.insert(keyOf(object));
  for (const Json& object : earlier) {
    if (known.insert(keyOf(object)).second) now.push_back(object);
  }
}

}  // namespace

std::optional<LogKeeper::Kept> WatchMemory::find(const LogName& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(name.key());
  return found == logs_.end() ? std::nullopt : std::optional(found->second);
}

void WatchMemory::keep(const LogName& name, const Kept& log) {
  LogName outdated = name;
  outdated.restart -= 2;
  const std::scoped_lock lock(mutex_);
  logs_[name.key()] = log;
  logs_.erase(outdated.key());
}

ApiResult<WorkloadObjects> WatchMemory::complete(ApiResult<WorkloadObjects> found, Instant now) const {
  if (!last_ || (!found && !found.error().isAbsent())) return found;
  WorkloadObjects objects = found ? std::move(*found) : WorkloadObjects{last_->root, true, last_->owners};
  const bool sawAllPods = std::ranges::find(objects.gaps, "The pods", &Gap::what) == objects.gaps.end();
  if (objects.isRootGone) objects.root = last_->root;
  std::map<std::string, size_t> places;
  for (size_t place = 0; place < objects.pods.size(); ++place) places[objectUid(objects.pods[place].pod)] = place;
  for (const PodRecord& earlier : last_->pods) {
    const auto [place, isMissing] = places.emplace(objectUid(earlier.pod), objects.pods.size());
    PodRecord& record =
        isMissing ? objects.pods.emplace_back(PodRecord{.isGone = sawAllPods}) : objects.pods[place->second];
    addRevision(record, earlier.pod);
    if (earlier.withHealth.is_object()) addRevision(record, earlier.withHealth);
    if (record.isGone) markDeleted(record.pod, now);
  }
  addVanished(objects.events, last_->events, objectUid);
  addVanished(objects.claims, last_->claims,
              [](const Json& claim) { return objectUid(claim) + packJson(valueAt(claim, "status.reservedFor")); });
  addVanished(objects.slices, last_->slices,
              [](const Json& slice) { return objectUid(slice) + textAt(slice, "spec.pool.generation"); });
  return objects;
}

}  // namespace inquest
