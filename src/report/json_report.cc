#include "report/json_report.h"

namespace inquest {
namespace {

Json lineJson(const Citation& at) { return at.line == 0 ? Json() : Json(at.line); }
JsonArray ranksJson(const std::vector<int>& ranks) { return jsonArray(ranks, std::identity()); }

Json draJson(const std::optional<DraName>& name) {
  if (!name) return nullptr;
  return JsonObject{{"driver", orNull(name->driver)},
                    {"pool", orNull(name->pool)},
                    {"device", orNull(name->device)},
                    {"request", orNull(name->request)}};
}

Json checkpointJson(const std::optional<Checkpoint>& checkpoint) {
  if (!checkpoint) return nullptr;
  return JsonObject{{"step", orNull(checkpoint->step)},
                    {"path", orNull(checkpoint->path)},
                    {"source", checkpoint->at.source},
                    {"line", checkpoint->at.line}};
}

JsonObject runJson(const Run& run) {
  return {{"scheduler", run.scheduler ? Json(nameOf(*run.scheduler)) : Json()},
          {"cluster", orNull(run.cluster)},
          {"namespace", orNull(run.space)},
          {"id", orNull(run.id)},
          {"uid", orNull(run.uid)},
          {"attempt", orNull(run.attempt)},
          {"user", orNull(run.user)},
          {"image", orNull(run.image)},
          {"model_revision", orNull(run.modelRevision)},
          {"start", orNull(run.start)},
          {"end", orNull(run.end)},
          {"first_step", orNull(run.firstStep)},
          {"last_step", orNull(run.lastStep)},
          {"last_loss", orNull(run.lastLoss)},
          {"step_seconds", orNull(run.stepSeconds)},
          {"checkpoint", checkpointJson(run.checkpoint)},
          {"state", nameOf(run.state)}};
}

Json exceptionJson(const std::optional<ExceptionDetail>& exception) {
  if (!exception) return nullptr;
  return JsonObject{{"type", exception->type},
                    {"message", exception->message},
                    {"frame", orNull(exception->frame)},
                    {"traceback", orNull(exception->traceback)}};
}

JsonObject verdictJson(const Verdict& verdict) {
  return {{"domain", nameOf(domainOf(verdict.cause))},
          {"cause", nameOf(verdict.cause)},
          {"confidence", nameOf(verdict.confidence)},
          {"title", verdict.title},
          {"summary", verdict.summary},
          {"explanation", orNull(verdict.explanation)},
          {"time", orNull(verdict.time)},
          {"rule", orNull(verdict.rule)},
          {"rank", orNull(verdict.rank)},
          {"ranks", ranksJson(verdict.ranks)},
          {"node", orNull(verdict.node)},
          {"pod", orNull(verdict.pod)},
          {"device", deviceJson(verdict.device)},

          {"exception", exceptionJson(verdict.exception)},
          {"revision", verdict.revision},
          {"final", verdict.isFinal}};
}

JsonObject allocationJson(const Allocation& place) {
  return {{"node", orNull(place.node)},
          {"pod", orNull(place.pod)},
          {"ranks", ranksJson(place.ranks)},
          {"devices", jsonArray(place.devices, deviceJson)}};
}

JsonObject entryJson(const TimelineEntry& entry) {
  return {{"time", orNull(entry.time)}, {"collected", nullptr},      {"role", nameOf(entry.role)},
          {"who", orNull(entry.who)},   {"text", entry.text},        {"count", entry.count},
          {"source", entry.at.source},  {"line", lineJson(entry.at)}};
}

JsonObject findingJson(const Finding& finding) {
  return {{"domain", nameOf(domainOf(finding.cause))},
          {"cause", nameOf(finding.cause)},
          {"summary", finding.summary},
          {"node", orNull(finding.node)},
          {"device", deviceJson(finding.device)},
          {"source", finding.at.source},
          {"line", lineJson(finding.at)}};
}

JsonObject noteJson(const Note& note) {
  return {{"text", note.text},         {"why", note.why},
          {"node", orNull(note.node)}, {"device", deviceJson(note.device)},
          {"source", note.at.source},  {"line", lineJson(note.at)}};
}

JsonObject slowdownJson(const Slowdown& slowdown) {
  return {{"cause", nameOf(slowdown.cause)},
          {"summary", slowdown.summary},
          {"confirm", slowdown.confirm},
          {"from", formatRfc3339(slowdown.from)},
          {"to", formatRfc3339(slowdown.to)},
          {"step", orNull(slowdown.step)},
          {"step_seconds_before", orNull(slowdown.stepSecondsBefore)},
          {"step_seconds_during", orNull(slowdown.stepSecondsDuring)},
          {"ranks", ranksJson(slowdown.ranks)},
          {"node", orNull(slowdown.node)},
          {"device", deviceJson(slowdown.device)}};
}

JsonObject gapJson(const Gap& gap) { return {{"what", gap.what}, {"why", gap.why}, {"command", orNull(gap.command)}}; }

JsonObject actionJson(const Action& action) {
  return {{"kind", nameOf(action.kind)},
          {"target", orNull(action.target)},
          {"why", action.why},
          {"command", orNull(action.command)}};
}

}  // namespace

Json deviceJson(const Device& device) {
  if (!device.known()) return nullptr;
  return JsonObject{{"uuid", orNull(device.uuid)},
                    {"pci", orNull(device.pci)},
                    {"index", orNull(device.index)},
                    {"model", orNull(device.model)},
                    {"driver_version", orNull(device.driverVersion)},
                    {"parent_uuid", orNull(device.parentUuid)},
                    {"dra", draJson(device.dra)}};
}

Json stepAsJson(const TriageStep& step) {
  return JsonObject{{"name", step.name}, {"outcome", nameOf(step.outcome)}, {"detail", step.detail}};
}

Json reportAsJson(const Report& report) {
  return JsonObject{{"schema", "inquest.report/v1"},
                    {"run", runJson(report.run)},
                    {"verdict", verdictJson(report.verdict)},
                    {"device_health", nameOf(report.deviceHealth)},
                    {"allocation", jsonArray(report.allocation, allocationJson)},
                    {"timeline", jsonArray(report.timeline, entryJson)},
                    {"findings", jsonArray(report.findings, findingJson)},
                    {"slowdowns", jsonArray(report.slowdowns, slowdownJson)},
                    {"ruled_out", jsonArray(report.ruledOut, noteJson)},
                    {"advisories", jsonArray(report.advisories, noteJson)},
                    {"assumptions", jsonArray(report.assumptions, std::identity())},
                    {"gaps", jsonArray(report.gaps, gapJson)},
                    {"actions", jsonArray(report.actions, actionJson)},
                    {"steps", jsonArray(report.steps, stepAsJson)}};
}

Json runSummaryAsJson(const Report& report) {
  const Verdict& verdict = report.verdict;
  return JsonObject{{"id", orNull(report.run.id)},
                    {"cause", nameOf(verdict.cause)},
                    {"failure_time", orNull(verdict.time ? verdict.time : report.run.end)},
                    {"node", orNull(verdict.node)},
                    {"device", deviceJson(verdict.device)},
                    {"driver_version", orNull(verdict.device.driverVersion)},
                    {"image", orNull(report.run.image)},
                    {"model_revision", orNull(report.run.modelRevision)}};
}

Json reportsAsJson(const std::vector<Report>& reports, const std::vector<Gap>& gaps) {
  return JsonObject{{"schema", "inquest.reports/v1"},
                    {"reports", jsonArray(reports, reportAsJson)},
                    {"gaps", jsonArray(gaps, gapJson)}};
}

}  // namespace inquest
