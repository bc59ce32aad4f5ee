#include "store/state_json.h"

#include "readers/document.h"
#include "remedy/retry_json.h"
#include "report/action_report.h"

namespace inquest {
namespace {

constexpr std::string_view kJournalSchema = "inquest.journal/v1";
constexpr std::string_view kEvidenceSchema = "inquest.evidence/v1";

JsonArray occurrencesAsJson(const std::map<std::string, Occurrence>& occurrences) {
  return jsonArray(occurrences, [](const auto& entry) {
    return JsonObject{{"key", entry.first}, {"time", orNull(entry.second.time)}, {"count", entry.second.count}};
  });
}

std::map<std::string, Occurrence> occurrencesOf(std::span<const Json> items) {
  std::map<std::string, Occurrence> occurrences;
  for (const Json& item : items)
    occurrences[textAt(item, "key")] = {instantAt(item, "time"),
                                        static_cast<uint64_t>(integerAt(item, "count").value_or(0))};
  return occurrences;
}

Json holdAsJson(const Hold& hold) {
  return JsonObject{{"key", hold.key},
                    {"check", hold.check},
                    {"cause", nameOf(hold.cause)},
                    {"transient", hold.transient},
                    {"passes", hold.passes},
                    {"reboot_asked", orNull(hold.rebootAsked)},
                    {"seen", occurrencesAsJson(hold.seen)},
                    {"reason", hold.reason}};
}

}  // namespace

Json journalEntryAsJson(const JournalEntry& entry) {
  JsonObject record{{"schema", kJournalSchema}};
  for (const auto& member : journalEntryJson(entry)) record.insert(member);
  return record;
}

std::optional<JournalEntry> journalEntryOf(const Json& json) {
  const auto time = instantAt(json, "time");
  const auto result = enumNamed<StepResult>(textAt(json, "result"));
  if (textAt(json, "schema") != kJournalSchema || !time || !result) return std::nullopt;
  return JournalEntry{*time,
                      textAt(json, "node"),
                      textAt(json, "action"),
                      *result,
                      textAt(json, "reason"),
                      textAt(json, "detail"),
                      textAt(json, "key"),
                      textAt(json, "actor"),
                      textAt(json, "subject"),
                      textAt(json, "run"),
                      static_cast<int>(std::clamp<int64_t>(integerAt(json, "revision").value_or(0), 0, INT32_MAX)),
                      textAt(json, "incident"),
                      textAt(json, "approver")};
}

Json memoryAsJson(const NodeMemory& memory) {
  const auto streak = [](const auto& entry) { return JsonObject{{"key", entry.first}, {"count", entry.second}}; };
  const auto reboot = [](const auto& entry) {
    return JsonObject{{"key", entry.first}, {"time", formatRfc3339(entry.second)}};
  };
  return JsonObject{{"schema", "inquest.memory/v1"},
                    {"streaks", jsonArray(memory.streaks, streak)},
                    {"acknowledged", occurrencesAsJson(memory.acknowledged)},
                    {"hold", memory.hold ? holdAsJson(*memory.hold) : Json()},
                    {"reboots", jsonArray(memory.reboots, reboot)},
                    {"last_remark", memory.lastRemark},
                    {"boot", memory.boot}};
}

NodeMemory memoryOf(const Json& json) {
  NodeMemory memory;
  for (const Json& item : itemsAt(json, "streaks")) memory.streaks[textAt(item, "key")] = smallNumberAt(item, "count");
  for (const Json& item : itemsAt(json, "reboots"))
    memory.reboots[textAt(item, "key")] = instantAt(item, "time").value_or(Instant());
  memory.acknowledged = occurrencesOf(itemsAt(json, "acknowledged"));
  memory.lastRemark = textAt(json, "last_remark");
  memory.boot = textAt(json, "boot");
  if (const Json& hold = valueAt(json, "hold"); hold.is_object()) {
    memory.hold = {textAt(hold, "key"),
                   textAt(hold, "check"),
                   enumNamed<Cause>(textAt(hold, "cause")).value_or(Cause::kGpuUnhealthy),
                   textAt(hold, "transient") == "true",
                   smallNumberAt(hold, "passes"),
                   instantAt(hold, "reboot_asked"),
                   occurrencesOf(itemsAt(hold, "seen")),
                   textAt(hold, "reason")};
  }
  return memory;
}

Json silencesAsJson(const std::vector<Silence>& silences) {
  const auto one = [](const Silence& silence) {
    return JsonObject{{"check", orNull(silence.check)},
                      {"until", formatRfc3339(silence.until)},
                      {"reason", silence.reason},
                      {"actor", silence.actor}};
  };
  return JsonObject{{"schema", "inquest.silences/v1"}, {"silences", jsonArray(silences, one)}};
}

std::vector<Silence> silencesOf(const Json& json) {
  std::vector<Silence> silences;
  for (const Json& item : itemsAt(json, "silences")) {
    silences.push_back({textAt(item, "check"), instantAt(item, "until").value_or(Instant()), textAt(item, "reason"),
                        textAt(item, "actor")});
  }
  return silences;
}

Json nodeFilesAsJson(const NodeFiles& files) {
  const auto one = [](const CollectedFile& file) { return JsonObject{{"source", file.source}, {"text", file.text}}; };
  return JsonObject{{"schema", kEvidenceSchema},
                    {"node", files.node},
                    {"time", formatRfc3339(files.time)},
                    {"files", jsonArray(files.files, one)}};
}

std::optional<NodeFiles> nodeFilesOf(const Json& json) {
  const auto time = instantAt(json, "time");
  if (textAt(json, "schema") != kEvidenceSchema || !time || itemsAt(json, "files").empty()) return std::nullopt;
  NodeFiles files{textAt(json, "node"), *time};
  for (const Json& item : itemsAt(json, "files")) files.files.push_back({textAt(item, "source"), textAt(item, "text")});
  return files;
}

}  // namespace inquest
