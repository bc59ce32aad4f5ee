#include "remedy/retry_json.h"

#include "readers/document.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

JsonArray textsAsJson(const std::vector<std::string>& texts) { return jsonArray(texts, std::identity()); }

Json checkAsJson(const RecoveryCheck& check) {
  return JsonObject{{"passed", orNull(check.passed)}, {"detail", check.detail}};
}

RecoveryCheck checkOf(const Json& json) {
  const Json& passed = valueAt(json, "passed");
  return {passed.is_bool() ? std::optional(passed.get_bool()) : std::nullopt, textAt(json, "detail")};
}

}  // namespace

int smallNumberAt(const Json& json, std::string_view path) {
  return static_cast<int>(std::clamp<int64_t>(integerAt(json, path).value_or(0), 0, INT32_MAX - 1));
}

Json adaptationAsJson(const Adaptation& adaptation) {
  const auto settingJson = [](const KnobSetting& setting) {
    return JsonObject{
        {"argument", setting.knob.argument}, {"variable", setting.knob.variable}, {"value", setting.value}};
  };
  return JsonObject{{"settings", jsonArray(adaptation.settings, settingJson)},
                    {"avoided_nodes", textsAsJson(adaptation.avoidedNodes)},
                    {"memory", orNull(adaptation.memory)},
                    {"gpus", orNull(adaptation.gpus)},
                    {"gpu_type", adaptation.gpuType},
                    {"gpu_label", adaptation.gpuLabel},
                    {"dropped_volume", adaptation.droppedVolume},
                    {"resized_claim", adaptation.resizedClaim},
                    {"resized_bytes", adaptation.resizedBytes},
                    {"rung", adaptation.rung}};
}

Adaptation adaptationOf(const Json& json) {
  Adaptation adaptation{{},
                        textsAt(json, "avoided_nodes"),
                        integerAt(json, "memory"),
                        integerAt(json, "gpus"),
                        textAt(json, "gpu_type"),
                        textAt(json, "gpu_label"),
                        textAt(json, "dropped_volume"),
                        textAt(json, "resized_claim"),
                        integerAt(json, "resized_bytes").value_or(0),
                        smallNumberAt(json, "rung")};
  for (const Json& setting : itemsAt(json, "settings"))
    adaptation.settings.push_back(
        {{textAt(setting, "argument"), textAt(setting, "variable")}, textAt(setting, "value")});
  return adaptation;
}

Json attemptAsJson(const AttemptFacts& attempt) {
  return JsonObject{{"id", attempt.id},
                    {"number", attempt.number},
                    {"state", nameOf(attempt.state)},
                    {"cause", nameOf(attempt.cause)},
                    {"confirmed", attempt.isConfirmed},
                    {"rule", attempt.rule},
                    {"symptom", attempt.symptom},
                    {"suspect_node", attempt.suspectNode},
                    {"suspect_device", attempt.suspectDevice},
                    {"nodes", textsAsJson(attempt.nodes)},
                    {"devices", textsAsJson(attempt.devices)},
                    {"first_step", orNull(attempt.firstStep)},
                    {"last_step", orNull(attempt.lastStep)},
                    {"has_checkpoint", attempt.hasCheckpoint},
                    {"checkpoint_step", orNull(attempt.checkpointStep)},
                    {"step_seconds", orNull(attempt.stepSeconds)},
                    {"start", orNull(attempt.start)},
                    {"end", orNull(attempt.end)}};
}

AttemptFacts attemptOf(const Json& json) {
  return {textAt(json, "id"),
          smallNumberAt(json, "number"),
          enumNamed<RunState>(textAt(json, "state")).value_or(RunState::kUnknown),
          enumNamed<Cause>(textAt(json, "cause")).value_or(Cause::kNoEvidence),
          textAt(json, "confirmed") == "true",
          textAt(json, "rule"),
          textAt(json, "symptom"),
          textAt(json, "suspect_node"),
          textAt(json, "suspect_device"),
          textsAt(json, "nodes"),
          textsAt(json, "devices"),
          integerAt(json, "first_step"),
          integerAt(json, "last_step"),
          textAt(json, "has_checkpoint") == "true",
          integerAt(json, "checkpoint_step"),
          numberAt(json, "step_seconds"),
          instantAt(json, "start"),
          instantAt(json, "end")};
}

Json lineageAsJson(const Lineage& lineage) {
  return JsonObject{{"version", 1},
                    {"origin", lineage.origin},
                    {"previous", lineage.previous},
                    {"retries", lineage.retries},
                    {"rung", lineage.rung},
                    {"tried", textsAsJson(lineage.tried)},
                    {"failed", lineage.failed ? attemptAsJson(*lineage.failed) : Json()}};
}

Lineage lineageOf(const Json& json) {
  const Json& failed = valueAt(json, "failed");
  return {textAt(json, "origin"),         textAt(json, "previous"),
          smallNumberAt(json, "retries"), smallNumberAt(json, "rung"),
          textsAt(json, "tried"),         failed.is_object() ? std::optional(attemptOf(failed)) : std::nullopt};
}

Json recoveryAsJson(const Recovery& recovery) {
  const Json seconds =
      recovery.timeLost ? Json(std::chrono::round<std::chrono::seconds>(*recovery.timeLost).count()) : Json();
  return JsonObject{{"schema", "inquest.recovery/v1"},
                    {"outcome", nameOf(recovery.outcome)},
                    {"final", recovery.isFinal},
                    {"summary", recovery.summary},
                    {"follow_up", orNull(recovery.followUp)},
                    {"failed", orNull(recovery.failed)},
                    {"checks", JsonObject{{"placement", checkAsJson(recovery.placement)},
                                          {"resumption", checkAsJson(recovery.resumption)},
                                          {"progress", checkAsJson(recovery.progress)}}},
                    {"points_at", orNull(recovery.pointsAt)},
                    {"nodes", textsAsJson(recovery.nodes)},
                    {"devices", textsAsJson(recovery.devices)},
                    {"seconds_lost", seconds}};
}

Recovery recoveryOf(const Json& json) {
  std::optional<Duration> lost;
  if (integerAt(json, "seconds_lost")) lost = std::chrono::seconds(smallNumberAt(json, "seconds_lost"));
  return {enumNamed<RecoveryOutcome>(textAt(json, "outcome")).value_or(RecoveryOutcome::kUnverified),
          textAt(json, "final") == "true",
          textAt(json, "summary"),
          textAt(json, "follow_up"),
          textAt(json, "failed"),
          checkOf(valueAt(json, "checks.placement")),
          checkOf(valueAt(json, "checks.resumption")),
          checkOf(valueAt(json, "checks.progress")),
          textAt(json, "points_at"),
          textsAt(json, "nodes"),
          textsAt(json, "devices"),
          lost};
}

}  // namespace inquest
