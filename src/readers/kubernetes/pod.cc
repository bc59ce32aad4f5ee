#include <fmt/format.h>

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

std::string metadataEntry(const Json& pod, std::initializer_list<std::string_view> names) {
  for (const std::string_view table : {"metadata.annotations", "metadata.labels"}) {
    for (const std::string_view name : names) {
      if (std::string value = entryAt(pod, table, name); !value.empty()) return value;
    }
  }
  return {};
}

std::string runOfPod(const Json& pod) {
  std::string name = metadataEntry(
      pod, {"jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name", "leaderworkerset.sigs.k8s.io/name"});
  for (const Json& owner : itemsAt(pod, "metadata.ownerReferences")) {
    if (name.empty()) name = textAt(owner, "name");
  }
  return name.empty() ? textAt(pod, "metadata.name") : name;
}

bool limitsAccelerator(const Json& container) {
  const JsonObject* limits = valueAt(container, "resources.limits").if_object();
  return limits != nullptr && std::ranges::any_of(*limits, [](const auto& limit) {
           return isAcceleratorResource(limit.key()) && textAt(limit.value(), "") != "0";
         });
}

bool holdsAccelerator(const Json& container) {
  return limitsAccelerator(container) || !itemsAt(container, "resources.claims").empty();
}

void readPodSpec(const Json& pod, Workload& workload) {
  workload.modelRevision = metadataEntry(pod, {"inquest/model-revision"});
  for (const Json& container : itemsAt(pod, "spec.containers")) {
    workload.asksForGpu = workload.asksForGpu || limitsAccelerator(container);
    if (holdsAccelerator(container) || workload.image.empty()) workload.image = textAt(container, "image");
    for (const Json& variable : itemsAt(container, "env")) {
      const std::string name = textAt(variable, "name");
      if (isOneOf(name, {"INQUEST_MODEL_REVISION", "MODEL_REVISION"}) && workload.modelRevision.empty())
        workload.modelRevision = textAt(variable, "value");
    }
  }
  for (const std::string_view list : {"spec.resourceClaims", "status.resourceClaimStatuses"}) {
    for (const Json& entry : itemsAt(pod, list)) workload.claims.push_back(textAt(entry, "resourceClaimName"));
  }
  workload.claims.push_back(textAt(pod, "status.extendedResourceClaimStatus.resourceClaimName"));
  std::erase(workload.claims, "");
}

void readTermination(const JsonDocument& pod, const Json& ended, Workload& workload, Notes& notes) {
  const int64_t code = integerAt(ended, "exitCode").value_or(0);
  const std::string reason = textAt(ended, "reason");
  if (const LogTime time = parseTime(textAt(ended, "finishedAt")); time.face > workload.end.face) workload.end = time;
  if (code == 0 && reason != "OOMKilled") return;
  Statement said = statementOf(pod, ended, "finishedAt");
  // The message is the runtime's error, or the end of the container's own log.
  if (!textAt(ended, "message").empty()) notes.addEventIfKnown(workload, said);

  said.text = fmt::format("The container ended with {}, exit code {}", reason.empty() ? "no reason" : reason, code);
  said.line = pod.lineOf("exitCode");
  notes.addEvent(workload, reason == "OOMKilled" ? "container.oom_killed" : ruleForExitCode(code), std::move(said));
}

void readHealth(const JsonDocument& pod, const Json& container, Workload& workload) {
  for (const Json& resource : itemsAt(container, "allocatedResourcesStatus")) {
    for (const Json& device : itemsAt(resource, "resources")) {
      const std::string id = textAt(device, "resourceID");
      workload.health.push_back(
          {textAt(resource, "name"), id,
           enumNamed<DeviceHealth>(lowerCased(textAt(device, "health"))).value_or(DeviceHealth::kUnknown),
           textAt(device, "message"), pod.lineOf(id, "allocatedResourcesStatus")});
    }
  }
}

void readContainers(const JsonDocument& pod, Workload& workload, Notes& notes) {
  for (const std::string_view list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const Json& container : itemsAt(pod.value, list)) {
      readHealth(pod, container, workload);
      if (isSidecar(pod.value, textAt(container, "name"))) continue;
      const Json& ended = valueAt(container, "state.terminated");
      const bool hasRecovered =
          textAt(container, "ready") == "true" && textAt(container, "lastState.terminated.reason") != "OOMKilled";
      const Json& lastEnd = ended.is_object() || hasRecovered ? ended : valueAt(container, "lastState.terminated");
      if (lastEnd.is_object()) readTermination(pod, lastEnd, workload, notes);
      if (const Json& waiting = valueAt(container, "state.waiting"); waiting.is_object()) {
        workload.waitingFor = textAt(waiting, "reason");
        notes.addEventIfKnown(workload, statementOf(pod, waiting, ""));
      }
      workload.restarts = std::max(workload.restarts, integerAt(container, "restartCount").value_or(0));
      const bool hasRun = valueAt(container, "state.running").is_object() || textAt(ended, "reason") == "Error" ||
                          textAt(ended, "reason") == "OOMKilled";
      if (hasRun && list == "status.containerStatuses") workload.hasStarted = true;
    }
  }
}

RunState stateOfPhase(const std::string& phase) {
  return enumNamed<RunState>(lowerCased(phase)).value_or(RunState::kUnknown);
}

}  // namespace

bool isSidecar(const Json& pod, const std::string& container) {
  bool mainHasRun = false;
  for (const Json& other : itemsAt(pod, "spec.containers")) {
    if (!holdsAccelerator(other)) continue;
    if (textAt(other, "name") == container) return false;
    for (const Json& status : itemsAt(pod, "status.containerStatuses")) {
      if (textAt(status, "name") == textAt(other, "name"))
        mainHasRun = mainHasRun || valueAt(status, "state.running").is_object() ||
                     integerAt(status, "state.terminated.exitCode") > 0;
    }
  }
  return mainHasRun;
}

std::string_view ruleForExitCode(int64_t code) {
  if (code == 137 || code == 143) return "kubernetes.container_killed";
  return code == 134 || code == 139 ? "kubernetes.container_crashed" : "kubernetes.container_failed";
}

void readPod(const JsonDocument& pod, Notes& notes) {
  const Json& value = pod.value;
  Workload& workload = notes.addWorkload(Scheduler::kKubernetes, runOfPod(value), pod.firstLine);
  workload.pod = textAt(value, "metadata.name");
  workload.space = textAt(value, "metadata.namespace");
  workload.uid = textAt(value, "metadata.uid");
  workload.state = stateOfPhase(textAt(value, "status.phase"));
  workload.start = parseTime(textAt(value, "status.startTime"));
  workload.created = parseTime(textAt(value, "metadata.creationTimestamp"));
  if (std::string node = textAt(value, "spec.nodeName"); !node.empty()) workload.nodes.push_back(std::move(node));
  workload.wasScheduled = !workload.nodes.empty();
  readPodSpec(value, workload);
  if (workload.state == RunState::kSucceeded) {
    workload.hasStarted = true;
    return;
  }
  if (!textAt(value, "status.reason").empty())
    notes.addEventIfKnown(workload, statementOf(pod, valueAt(value, "status"), ""));
  for (const Json& condition : itemsAt(value, "status.conditions")) {
    const std::string type = textAt(condition, "type");
    const std::string status = textAt(condition, "status");
    if ((type == "PodScheduled" && status == "False") || (type == "DisruptionTarget" && status == "True")) {
      notes.addEventIfKnown(workload, statementOf(pod, condition, "lastTransitionTime"));
    }
  }
  readContainers(pod, workload, notes);
  if (workload.state == RunState::kFailed && workload.segment.observations.empty()) {
    notes.addEvent(workload, "kubernetes.container_failed", {pod.lineOf("phase"), "The pod's phase is Failed", {}, {}});
  }
}

}  // namespace inquest
