#include "investigate/kubernetes/attempts.h"

#include <map>

#include <fmt/format.h>

#include "kubernetes/object_facts.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

/// The same for a pod and its replacement. A JobSet makes its Jobs anew, under their old names.
std::string slotOf(const Json& pod) {
  if (ownerOf(pod).is_null()) return objectUid(pod);
  return fmt::format("{} {} {} {} {}", textAt(ownerOf(pod), "name"),
                     entryAt(pod, "metadata.annotations", "batch.kubernetes.io/job-completion-index"),
                     objectLabel(pod, "training.kubeflow.org/replica-type"),
                     objectLabel(pod, "training.kubeflow.org/replica-index"),
                     objectLabel(pod, "apps.kubernetes.io/pod-index"));
}

bool isReplaced(const PodRecord& record, const std::map<std::string, const Json*>& newest) {
  const auto end = endOfPod(record.pod);
  if (!end || phaseOf(record.pod) == "Succeeded") return false;
  // Of a pod that is known only from events, the slot is not.
  const bool isStub = revisionOf(record.pod) == 0;
  return std::ranges::any_of(newest, [&, slot = slotOf(record.pod)](const auto& entry) {
    const Json& other = *entry.second;
    const bool isSameSlot =
        isStub ? textAt(ownerOf(other), "name") == textAt(ownerOf(record.pod), "name") : entry.first == slot;
    return isSameSlot && &other != &record.pod && creationOf(other) > creationOf(record.pod) &&
           (isStub || creationOf(other) >= *end);
  });
}

}  // namespace

PodAttempts splitIntoAttempts(const WorkloadObjects& objects) {
  std::map<std::string, const Json*> newest;
  for (const PodRecord& record : objects.pods) {
    const Json*& known = newest[slotOf(record.pod)];
    if (known == nullptr || creationOf(record.pod) > creationOf(*known)) known = &record.pod;
  }
  PodAttempts attempts;
  std::map<std::string, int> replacements;
  const Json* lastReplaced = nullptr;
  for (const PodRecord& record : objects.pods) {
    if (isReplaced(record, newest)) {
      attempts.replacements = std::max(attempts.replacements, ++replacements[slotOf(record.pod)]);
      if (lastReplaced == nullptr || endOfPod(record.pod) > endOfPod(*lastReplaced)) lastReplaced = &record.pod;
    } else if (!ownerSucceeded(objects.root) || phaseOf(record.pod) == "Succeeded") {
      // When a launcher has finished, its workers are killed.
      attempts.current.push_back(record);
    }
  }
  if (lastReplaced == nullptr) return attempts;
  // Whoever ran beside it, and was not a replacement already.
  std::map<std::string, Instant> firstEnd;
  const auto overlaps = [&](const Json& pod) {
    return creationOf(pod) <= endOfPod(*lastReplaced) &&
           (&pod == lastReplaced || endOfPod(pod).value_or(Instant::max()) > creationOf(*lastReplaced));
  };
  for (const PodRecord& record : objects.pods) {
    if (const auto end = endOfPod(record.pod); end && overlaps(record.pod)) {
      Instant& first = firstEnd.emplace(slotOf(record.pod), *end).first->second;
      first = std::min(first, *end);
    }
  }
  for (const PodRecord& record : objects.pods) {
    const auto ended = firstEnd.find(slotOf(record.pod));
    const bool isLater = ended != firstEnd.end() && creationOf(record.pod) >= ended->second &&
                         creationOf(record.pod) > creationOf(*lastReplaced);
    if (overlaps(record.pod) && !isLater &&
        (revisionOf(*lastReplaced) > 0 ||
         creationOf(record.pod) <= creationOf(*lastReplaced) + std::chrono::seconds(1)))
      attempts.earlier.push_back(record);
  }
  return attempts;
}

bool workloadHasEnded(const WorkloadObjects& objects, Instant now) {
  // A Job's longest back-off before it makes another pod.
  constexpr std::chrono::minutes kLongestBackOff(7);
  constexpr int64_t kLoopingRestarts = 2;
  if (objects.isRootGone || ownerHasEnded(objects.root)) return true;
  bool allEnded = !objects.pods.empty();
  for (const PodRecord& record : objects.pods) {
    for (const Json& container : itemsAt(record.pod, "status.containerStatuses")) {
      if (!record.isGone && textAt(container, "state.waiting.reason") == "CrashLoopBackOff" &&
          integerAt(container, "restartCount") >= kLoopingRestarts && !isSidecar(record.pod, textAt(container, "name")))
        return true;
    }
    const bool mayBeReplaced =
        !objects.owners.empty() && now - endOfPod(record.pod).value_or(Instant()) < kLongestBackOff;
    allEnded = allEnded && (record.isGone || podHasEnded(record.pod)) && !mayBeReplaced;
  }
  return allEnded;
}

}  // namespace inquest
