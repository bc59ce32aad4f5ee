#include "readers/look/look.h"

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/text.h"

namespace inquest {
namespace {

Duration secondsAt(const Json& value, std::string_view path) {
  return std::chrono::seconds(std::clamp<int64_t>(integerAt(value, path).value_or(0), 0, INT32_MAX));
}

int countAt(const Json& value, std::string_view path, int least) {
  return static_cast<int>(std::clamp<int64_t>(integerAt(value, path).value_or(least), least, INT32_MAX / 2));
}

std::string whyNoHealth(const Json& telemetry) {
  const std::string version = textAt(telemetry, "version");
  Cursor cursor(version);
  int minor = 0;
  if (!cursor.take("v1.") || !cursor.takeNumber(minor, 1, 3) || textAt(telemetry, "reports_health") == "true")
    return {};
  const bool usesClaims = textAt(telemetry, "uses_claims") == "true";
  if (minor < (usesClaims ? 34 : 31))
    return fmt::format("Kubernetes 1.{} does not report the health of {} devices", minor,
                       usesClaims ? "DRA" : "a plugin's");
  if (minor >= 36) return {};
  return fmt::format("Kubernetes 1.{} reports it only with the ResourceHealthStatus gate{}, and no pod shows any",
                     minor, usesClaims && minor == 34 ? ", and never for a claim from a template" : "");
}

Workload& addLookPod(const JsonDocument& document, const Json& entry, Notes& notes) {
  Workload& pod = notes.addWorkload(Scheduler::kKubernetes, {}, document.lineOf(textAt(entry, "pod")));
  pod.pod = textAt(entry, "pod");
  pod.space = textAt(document.value, "run.namespace");
  return pod;
}

void readLookRun(const JsonDocument& document, Notes& notes) {
  const Json& value = document.value;
  if (const std::string id = textAt(value, "run.id"); !id.empty()) {
    Workload& run = notes.addWorkload(Scheduler::kKubernetes, id, document.firstLine);
    run.space = textAt(value, "run.namespace");
    run.created = parseTime(textAt(value, "run.created"));
    if (textAt(value, "run.has_no_pods") == "true") run.state = RunState::kPending;
  }
  for (const Json& deleted : itemsAt(value, "deleted_pods")) {
    Workload& pod = addLookPod(document, deleted, notes);
    pod.state = RunState::kCancelled;
    notes.addEvent(
        pod, "kubernetes.pod_deleted",
        {document.lineOf(pod.pod, "deleted_pods"), pod.pod + " was deleted", parseTime(textAt(deleted, "time"))});
  }
  for (const Json& vanished : itemsAt(value, "vanished_pods")) {
    Workload& pod = addLookPod(document, vanished, notes);
    notes.addEvent(pod, "kubernetes.pod_vanished",
                   {document.lineOf(pod.pod, "vanished_pods"), pod.pod + " is gone, and its end was not seen"});
  }
  for (const Json& held : itemsAt(value, "held_devices")) {
    Workload& pod = addLookPod(document, held, notes);
    pod.nodes = {textAt(held, "node")};
    for (const std::string& id : textsAt(held, "device_ids"))
      pod.devices.push_back({pod.nodes.front(), deviceOfPluginId(id)});
    for (const Json& name : itemsAt(held, "dra_devices"))
      pod.devices.push_back(
          {pod.nodes.front(), {.dra = DraName{textAt(name, "driver"), textAt(name, "pool"), textAt(name, "device")}}});
  }
  for (const Json& change : itemsAt(value, "health_changes")) {
    const std::string device = textAt(change, "device");
    const std::string message = textAt(change, "message");
    notes.log().context.push_back({instantAt(change, "time"),
                                   Role::kContext,
                                   textAt(change, "pod"),
                                   fmt::format("Its device became {}{}{} ({})", textAt(change, "health"),
                                               message.empty() ? "" : ": ", shortened(message, 200), device),
                                   1,
                                   {notes.log().source, document.lineOf(textAt(change, "time"), "health_changes")}});
  }
}

std::string listedBriefly(std::vector<std::string> names) {
  constexpr size_t kMostNamed = 4;
  const size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - more);
  return fmt::format("{}{}", fmt::join(names, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

std::optional<Note> readLookPlacement(const JsonDocument& document, const std::string& source) {
  const Json& now = valueAt(document.value, "placement");
  const Json& earlier = valueAt(now, "earlier");
  std::vector<std::string> fresh = textsAt(now, "nodes");
  const std::vector<std::string> oldNodes = textsAt(earlier, "nodes");
  std::erase_if(fresh, [&](const std::string& node) { return std::ranges::count(oldNodes, node) > 0; });
  const std::vector<std::string> types = textsAt(now, "gpu_types");
  const std::vector<std::string> oldTypes = textsAt(earlier, "gpu_types");
  const bool changedType = !types.empty() && !oldTypes.empty() && types != oldTypes;
  if (oldNodes.empty() || (fresh.empty() && !changedType)) return std::nullopt;
  const std::vector<std::string> variables = textsAt(now, "nccl_variables");
  return Note{
      changedType ? "It ran on another GPU type than last time" : "It ran on other nodes than last time",
      fmt::format(
          "{} ran on {}{}, and this run on {}{}. Interface and adapter names may differ there; {}",
          textAt(earlier, "id"), listedBriefly(oldNodes), changedType ? " (" + listedBriefly(oldTypes) + ")" : "",
          listedBriefly(fresh.empty() ? textsAt(now, "nodes") : fresh),
          changedType ? " (" + listedBriefly(types) + ")" : "",
          variables.empty() ? "its spec sets no NCCL variable" : fmt::format("it sets {}", fmt::join(variables, " "))),
      {},
      {},
      {source, document.lineOf("placement")}};
}

}  // namespace

bool readLook(const JsonDocument& document, Notes& notes) {
  const Json& value = document.value;
  const std::string schema = textAt(value, "schema");
  if (!schema.starts_with("inquest.look/")) return false;
  const auto time = instantAt(value, "time");
  if (schema != kLookSchema || !time) {
    notes.addGap(1, schema == kLookSchema ? "it has no time" : "a newer inquest wrote it, as " + shortened(schema, 40));
    return true;
  }
  const std::string& source = notes.log().source;
  Look look{*time,
            textAt(value, "run.id"),
            textAt(value, "run.uid"),
            textAt(value, "cluster"),
            countAt(value, "run.earlier_attempts", 0),
            countAt(value, "revision", 1),
            textAt(value, "final") != "false",
            secondsAt(value, "stall_after_seconds"),
            secondsAt(value, "wait_after_seconds"),
            instantAt(value, "quiet_since"),
            instantAt(value, "last_output")};
  for (const Json& step : itemsAt(value, "steps"))
    look.steps.push_back({textAt(step, "name"),
                          enumNamed<TriageOutcome>(textAt(step, "outcome")).value_or(TriageOutcome::kClear),
                          textAt(step, "detail")});
  for (const Json& other : itemsAt(value, "other_attempts")) {
    look.findings.push_back({enumNamed<Cause>(textAt(other, "cause")).value_or(Cause::kNoEvidence),
                             textAt(other, "summary"),
                             textAt(other, "node"),
                             {.uuid = textAt(other, "uuid")},
                             {source, document.lineOf("other_attempts")}});
  }
  if (const std::string kind = textAt(value, "run.kind"); !kind.empty() && itemsAt(value, "probes").empty())
    look.probeCommand =
        fmt::format("inquest diagnose -n {} {} --probe pod", shellQuoted(textAt(value, "run.namespace")),
                    shellQuoted(lowerCased(kind) + "/" + look.runId));
  look.whyNoHealth = whyNoHealth(valueAt(value, "telemetry"));
  look.moved = readLookPlacement(document, source);
  readLookVolumes(document, look, source);
  readLookRun(document, notes);
  readLookPools(document, notes);
  readLookNodes(document, notes);
  notes.log().look = std::move(look);
  return true;
}

}  // namespace inquest
