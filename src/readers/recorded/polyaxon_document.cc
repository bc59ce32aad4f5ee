#include "readers/recorded/polyaxon_document.h"

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

Statement polyaxonStatement(const JsonDocument& document, const Json& condition) {
  Statement said = statementOf(document, condition, "last_transition_time");
  said.line = document.lineOf(textAt(condition, "type"), textAt(condition, "last_transition_time"));
  if (said.text.empty()) said.text = "Its status became " + textAt(condition, "type");
  return said;
}

void readPolyaxonConditions(const JsonDocument& document, Workload& run, Notes& notes) {
  // Those that the run has not got over.
  std::vector<Statement> warnings;
  std::optional<Statement> ending;
  run.state = RunState::kPending;
  for (const Json& condition : itemsAt(document.value, "conditions")) {
    const std::string type = textAt(condition, "type");
    Statement said = polyaxonStatement(document, condition);
    if (!run.created.known()) run.created = said.time;
    if (isOneOf(type, {"warning", "unschedulable"})) {
      warnings.push_back(std::move(said));
    } else if (isOneOf(type, {"running", "processing"})) {
      if (!run.start.known()) run.start = said.time;
      run.state = RunState::kRunning;
      warnings.clear();
    } else if (isOneOf(type, {"failed", "upstream_failed", "stopped", "skipped", "succeeded"})) {
      run.state = type.ends_with("failed") ? RunState::kFailed : RunState::kCancelled;
      if (type == "succeeded") run.state = RunState::kSucceeded;
      run.end = said.time;
      ending = std::move(said);
    }
  }
  if (!warnings.empty() && run.state != RunState::kSucceeded) notes.addEventIfKnown(run, std::move(warnings.back()));
  if (!ending) return;
  if (run.state == RunState::kSucceeded) notes.addEvent(run, "polyaxon.succeeded", *ending);
  if (run.state == RunState::kCancelled) notes.addEvent(run, "polyaxon.stopped", *ending);
  if (run.state == RunState::kFailed && !notes.addEventIfKnown(run, *ending))
    notes.addEvent(run, "polyaxon.failed", *ending);
}

}  // namespace

bool readPolyaxonDocument(const JsonDocument& document, Notes& notes) {
  const Json& value = document.value;
  const std::string schema = textAt(value, "schema");
  if (!schema.starts_with("inquest.polyaxon/")) return false;
  if (schema != kPolyaxonSchema) {
    notes.addGap(1, "a newer inquest wrote it, as " + shortened(schema, 40));
    return true;
  }
  const auto addMember = [&](uint64_t line) -> Workload& {
    Workload& member = notes.addWorkload(Scheduler::kKubernetes, textAt(value, "uuid"), line);
    member.space = textAt(value, "namespace");
    return member;
  };
  for (const Json& entry : itemsAt(value, "pods")) {
    Workload& pod = addMember(document.lineOf(textAt(entry, "pod"), "\"pods\""));
    pod.pod = textAt(entry, "pod");
    pod.wasScheduled = pod.hasStarted = true;
    if (const std::string node = textAt(entry, "node"); !node.empty()) pod.nodes = {node};
  }
  Workload& run = addMember(document.firstLine);
  run.user = textAt(value, "user");
  run.image = textAt(value, "image");
  run.modelRevision = textAt(value, "model_revision");
  run.attempt = static_cast<int>(std::clamp<int64_t>(integerAt(value, "attempt").value_or(0), 0, UINT16_MAX));
  readPolyaxonConditions(document, run, notes);
  return true;
}

}  // namespace inquest
