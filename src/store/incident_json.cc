#include "store/incident_json.h"

#include "readers/document.h"
#include "remedy/retry_json.h"
#include "report/action_report.h"

namespace inquest {
namespace {

template <typename Enum>
Enum choiceAt(const Json& json, std::string_view path) {
  return enumNamed<Enum>(textAt(json, path)).value_or(Enum());
}

Json storedPlanJson(const Plan& plan) {
  Json json = planAsJson(plan);
  json.as_object()["needs_person"] = plan.needsPerson;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const auto& [step, command, outcome] = plan.steps[index];
    JsonObject& fields = json.at("steps").at(index).as_object();
    fields["command"] = jsonArray(command, std::identity());
    fields["forced"] = step.forced;
    fields["optional"] = step.isOptional;
    fields["data"] = step.data;
  }
  return json;
}

Plan storedPlanOf(const Json& json) {
  Plan plan{textAt(json, "target"),
            textAt(json, "summary"),
            textAt(json, "refusal"),
            textAt(json, "applied") == "true",
            {},
            textAt(json, "run"),
            smallNumberAt(json, "revision"),
            {},
            textsAt(json, "notes"),
            textAt(json, "follow_up"),
            textAt(json, "needs_person") == "true"};
  for (const Json& step : itemsAt(json, "steps")) {
    plan.steps.push_back({{choiceAt<StepKind>(step, "action"), textAt(step, "node"), textAt(step, "reason"),
                           textAt(step, "why"), textAt(step, "key"), textAt(step, "forced") == "true",
                           textAt(step, "subject"), valueAt(step, "data"), textAt(step, "optional") == "true"},
                          textsAt(step, "command"),
                          {choiceAt<StepResult>(step, "result"), textAt(step, "detail")}});
  }
  for (const Json& change : itemsAt(json, "changes"))
    plan.changes.push_back({textAt(change, "what"), textAt(change, "from"), textAt(change, "to")});
  return plan;
}

template <typename Part>
std::optional<Part> partAt(const Json& json, std::string_view key, Part (*read)(const Json&)) {
  return valueAt(json, key).is_object() ? std::optional(read(valueAt(json, key))) : std::nullopt;
}

}  // namespace

Json faultAsJson(const Fault& fault) {
  const Device& device = fault.device;
  const Json dra =
      device.dra
          ? JsonObject{{"driver", device.dra->driver}, {"pool", device.dra->pool}, {"device", device.dra->device}}
          : Json();
  return JsonObject{{"scheduler", nameOf(fault.scheduler)},
                    {"node", fault.node},
                    {"node_uid", fault.nodeUid},
                    {"uuid", device.uuid},
                    {"pci", device.pci},
                    {"model", device.model},
                    {"driver_version", device.driverVersion},
                    {"dra", dra},
                    {"parent_uuid", device.parentUuid},
                    {"cause", nameOf(fault.cause)},
                    {"remedy", nameOf(fault.remedy)},
                    {"rule", fault.rule},
                    {"summary", fault.summary},
                    {"time", orNull(fault.time)},
                    {"run", fault.run},
                    {"revision", fault.revision}};
}

Fault faultOf(const Json& json) {
  Device device{
      textAt(json, "uuid"),       textAt(json, "pci"), {}, textAt(json, "model"), textAt(json, "driver_version"), {},
      textAt(json, "parent_uuid")};
  if (valueAt(json, "dra").is_object())
    device.dra = {textAt(json, "dra.driver"), textAt(json, "dra.pool"), textAt(json, "dra.device")};
  return {choiceAt<Scheduler>(json, "scheduler"),
          textAt(json, "node"),
          textAt(json, "node_uid"),
          device,
          choiceAt<Cause>(json, "cause"),
          choiceAt<Remedy>(json, "remedy"),
          textAt(json, "rule"),
          textAt(json, "summary"),
          instantAt(json, "time"),
          textAt(json, "run"),
          smallNumberAt(json, "revision")};
}

Json storedIncidentJson(const Incident& incident) {
  return JsonObject{{"id", incident.id},
                    {"kind", nameOf(incident.kind)},
                    {"scheduler", nameOf(incident.scheduler)},
                    {"opened", formatRfc3339(incident.opened)},
                    {"cause", nameOf(incident.cause)},
                    {"title", incident.title},
                    {"target", incident.target},
                    {"run", incident.run},
                    {"revision", incident.revision},
                    {"space", incident.space},
                    {"user", incident.user},
                    {"node", incident.node},
                    {"device", incident.device},
                    {"fault", incident.fault ? faultAsJson(*incident.fault) : Json()},
                    {"attempt", incident.attempt ? attemptAsJson(*incident.attempt) : Json()},
                    {"state", nameOf(incident.state)},
                    {"why", incident.why},
                    {"plan", storedPlanJson(incident.plan)},
                    {"approver", incident.approver},
                    {"due", orNull(incident.due)},
                    {"recovery", incident.recovery ? recoveryAsJson(*incident.recovery) : Json()},
                    {"follow_up_run", incident.followUpRun},
                    {"notified", jsonArray(incident.notified, std::identity())}};
}

Incident storedIncidentOf(const Json& json) {
  return {textAt(json, "id"),
          choiceAt<IncidentKind>(json, "kind"),
          choiceAt<Scheduler>(json, "scheduler"),
          instantAt(json, "opened").value_or(Instant()),
          choiceAt<Cause>(json, "cause"),
          textAt(json, "title"),
          textAt(json, "target"),
          textAt(json, "run"),
          smallNumberAt(json, "revision"),
          textAt(json, "space"),
          textAt(json, "user"),
          textAt(json, "node"),
          textAt(json, "device"),
          partAt(json, "fault", faultOf),
          partAt(json, "attempt", attemptOf),
          choiceAt<IncidentState>(json, "state"),
          textAt(json, "why"),
          storedPlanOf(valueAt(json, "plan")),
          textAt(json, "approver"),
          instantAt(json, "due"),
          partAt(json, "recovery", recoveryOf),
          textAt(json, "follow_up_run"),
          textsAt(json, "notified")};
}

}  // namespace inquest
