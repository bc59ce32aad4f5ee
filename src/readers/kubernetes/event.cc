#include <fmt/format.h>

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {

void readEvent(const JsonDocument& event, Notes& notes) {
  const Json& value = event.value;
  const Json& about = valueAt(value, valueAt(value, "regarding").is_object() ? "regarding" : "involvedObject");
  Statement said = statementOf(event, value, "lastTimestamp");
  if (!said.time.known()) said.time = parseTime(textAt(value, "eventTime"));
  const std::string kind = textAt(about, "kind");
  if (kind == "Node") {
    said.node = textAt(about, "name");
    notes.addFaultIfKnown(std::move(said));
    return;
  }
  Workload& workload =
      notes.addWorkload(Scheduler::kKubernetes, kind == "Pod" ? "" : textAt(about, "name"), event.firstLine);
  workload.space = textAt(about, "namespace");
  if (kind == "Pod") {
    workload.pod = textAt(about, "name");
    workload.uid = textAt(about, "uid");
  }
  const std::string reason = textAt(value, "reason");
  readAutoscalerEvent(reason, said, notes);
  workload.wasScheduled = reason == "Scheduled";
  if (const size_t node = said.text.rfind(" to "); workload.wasScheduled && node != std::string::npos)
    workload.nodes.push_back(said.text.substr(node + 4));
  if (reason == "Started") said.text = "Started container";
  if (!notes.addEventIfKnown(workload, std::move(said)) && !workload.wasScheduled) notes.log().workloads.pop_back();
}

void readOwner(const JsonDocument& owner, Notes& notes) {
  const auto conditions = itemsAt(owner.value, "status.conditions");
  if (conditions.empty()) return;
  Workload& workload = notes.addWorkload(Scheduler::kKubernetes, textAt(owner.value, "metadata.name"), owner.firstLine);
  workload.space = textAt(owner.value, "metadata.namespace");
  workload.start = parseTime(textAt(owner.value, "status.startTime"));
  for (const Json& condition : conditions) {
    const std::string type = textAt(condition, "type");
    const bool holds = textAt(condition, "status") == "True";
    const Statement said = statementOf(owner, condition, "lastTransitionTime");
    if (holds && isOneOf(type, {"Complete", "Completed", "Succeeded"})) workload.state = RunState::kSucceeded;
    if (holds && type == "Failed") {
      workload.state = RunState::kFailed;
      workload.end = said.time;
      if (!notes.addEventIfKnown(workload, said)) notes.addEvent(workload, "kubernetes.container_failed", said);
    } else if (holds == isOneOf(type, {"ReplicaFailure", "Evicted", "Unschedulable"})) {
      if (!notes.addEventIfKnown(workload, said) && holds && type == "Evicted")
        notes.addEvent(workload, "kubernetes.kueue_evicted", said);
    }
  }
  for (const Json& check : itemsAt(owner.value, "status.admissionChecks")) {
    if (textAt(check, "state") == "Ready" || !workload.segment.observations.empty()) continue;
    Statement said = statementOf(owner, check, "lastTransitionTime");
    said.text = fmt::format("The check {} is {}: {}", textAt(check, "name"), textAt(check, "state"), said.text);
    notes.addEvent(workload, "kubernetes.kueue_check", std::move(said));
  }
}

void readVolumeClaim(const JsonDocument& claim, Notes& notes) {
  const std::string phase = textAt(claim.value, "status.phase");
  if (phase != "Pending" && phase != "Lost") return;
  notes.addFault("kubernetes.volume_unbound",
                 {claim.lineOf(phase, "status"),
                  "PersistentVolumeClaim " + textAt(claim.value, "metadata.name") + " is " + phase,
                  {},
                  {}});
}

}  // namespace inquest
