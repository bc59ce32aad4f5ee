#include "investigate/kubernetes/bearing.h"

#include <map>

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

/// Nothing unless its containers ended by themselves, as their kubelet saw.
std::optional<Instant> witnessedEndOf(const Json& pod) {
  std::optional<Instant> end;
  for (const Json& container : itemsAt(pod, "status.containerStatuses")) {
    if (!isOneOf(textAt(container, "state.terminated.reason"), {"Error", "Completed", "OOMKilled"}))
      return std::nullopt;
    end = std::max(end, instantAt(container, "state.terminated.finishedAt"));
  }
  return end;
}

}  // namespace

bool stillBearsOn(const Json& event, const Json* pod) {
  if (pod == nullptr || textAt(event, "reason") != "NodeNotReady") return pod != nullptr;
  // The event marks the pod unready, so a later change of that condition shows that it was ready in between.
  const bool wasReadySince = instantAt(conditionOf(*pod, "Ready"), "lastTransitionTime") > timeOfEvent(event);
  return !conditionHolds(*pod, "Ready") && phaseOf(*pod) != "Succeeded" && !(wasReadySince && witnessedEndOf(*pod));
}

std::vector<Json> standingEventsOf(const WorkloadObjects& objects, const std::set<std::string>& nodes,
                                   std::optional<Instant> end) {
  std::map<std::string, bool> isReady;
  for (const Json& node : objects.nodes) isReady[objectName(node)] = conditionHolds(node, "Ready");
  std::vector<Json> events;
  for (const Json& event : objects.nodeEvents) {
    const std::string name = textAt(event, "involvedObject.name");
    const bool matters = end ? std::chrono::abs(timeOfEvent(event) - *end) < std::chrono::minutes(15) : !isReady[name];
    if (nodes.contains(name) && matters) events.push_back(event);
  }
  return events;
}

void dropLaterOutages(std::span<const PodRecord> pods, std::vector<Json>& nodes, std::vector<Json>& events) {
  std::map<std::string, Instant> lastAlive;
  for (const PodRecord& record : pods) {
    Instant& time = lastAlive[nodeOfPod(record.pod)];
    time = std::max(time, witnessedEndOf(record.pod).value_or(Instant::max()));
  }
  std::erase_if(nodes, [&](const Json& node) {
    return !conditionHolds(node, "Ready") &&
           instantAt(conditionOf(node, "Ready"), "lastTransitionTime") > lastAlive[objectName(node)];
  });
  std::erase_if(
      events, [&](const Json& event) { return timeOfEvent(event) > lastAlive[textAt(event, "involvedObject.name")]; });
}

}  // namespace inquest
