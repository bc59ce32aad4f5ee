#include "store/history.h"

#include <fmt/format.h>

#include "readers/snapshot/snapshot.h"
#include "report/history_report.h"

namespace inquest {
namespace {

constexpr std::string_view kHistorySchema = "inquest.history/v1";

uint64_t countAt(const Json& json, std::string_view path) {
  return static_cast<uint64_t>(std::max<int64_t>(integerAt(json, path).value_or(0), 0));
}

Instant timeAt(const Json& json, std::string_view path) { return instantAt(json, path).value_or(Instant()); }
Grade gradeAt(const Json& json) { return enumNamed<Grade>(textAt(json, "status")).value_or(Grade::kCouldNotLook); }

Episode episodeOf(const Json& json) {
  return {textAt(json, "boot"),
          countAt(json, "first_sequence"),
          countAt(json, "last_sequence"),
          textAt(json, "rule"),
          textAt(json, "pci"),
          textAt(json, "text"),
          timeAt(json, "first"),
          timeAt(json, "last"),
          countAt(json, "count")};
}

}  // namespace

HistoryFile::HistoryFile(const NodeStore& store, const AgentSettings& settings)
    : log_(store.pathOf("history.jsonl"), static_cast<size_t>(settings.historyMegabytes) << 20U) {}

Result<void> HistoryFile::append(const History& news) const {
  JsonArray records;
  const auto add = [&](std::string_view kind, const JsonObject& fields) {
    JsonObject record{{"schema", kHistorySchema}, {"kind", kind}};
    record.insert(fields.begin(), fields.end());
    records.emplace_back(std::move(record));
  };
  for (const Episode& episode : news.episodes) add("episode", episodeAsJson(episode));
  for (const LostRecords& lost : news.lost) add("lost", lostAsJson(lost));
  for (const NodeState& state : news.states) add("state", stateAsJson(state));
  if (news.cursor) add("cursor", {{"boot", news.cursor->boot}, {"sequence", news.cursor->sequence}});
  return log_.append(records);
}

History HistoryFile::read(Instant from, Instant to) const {
  History history;
  std::map<std::pair<std::string, uint64_t>, Episode> episodes;
  log_.read([&](const Json& record) {
    const std::string kind = textAt(record, "schema") == kHistorySchema ? textAt(record, "kind") : "";
    const Instant time = timeAt(record, kind == "episode" ? "first" : "time");
    if (time > to) return;
    if (kind == "episode" && timeAt(record, "last") >= from) {
      episodes[{textAt(record, "boot") + textAt(record, "rule"), countAt(record, "first_sequence")}] =
          episodeOf(record);
    } else if (kind == "lost" && time >= from) {
      history.lost.push_back({time, countAt(record, "count")});
    } else if (kind == "state") {
      if (time <= from) history.states.clear();
      history.states.push_back(nodeStateOf(record));
    }
  });
  for (auto& [key, episode] : episodes) history.episodes.push_back(std::move(episode));
  std::ranges::stable_sort(history.episodes, {}, &Episode::first);
  return history;
}

History HistoryFile::readBoot(const std::string& boot, size_t mostEpisodes) const {
  History history;
  std::map<std::pair<uint64_t, std::string>, Episode> episodes;
  log_.read([&](const Json& record) {
    if (textAt(record, "schema") != kHistorySchema || textAt(record, "boot") != boot) return;
    if (textAt(record, "kind") == "cursor") history.cursor = {boot, countAt(record, "sequence")};
    if (textAt(record, "kind") == "episode")
      episodes[{countAt(record, "first_sequence"), textAt(record, "rule")}] = episodeOf(record);
    if (episodes.size() > mostEpisodes) episodes.erase(episodes.begin());
  });
  for (auto& [key, episode] : episodes) history.episodes.push_back(std::move(episode));
  return history;
}

std::string kernelLinesOf(const std::vector<Episode>& episodes, const std::string& node) {
  std::multimap<Instant, const Episode*> lines;
  for (const Episode& episode : episodes) {
    lines.emplace(episode.first, &episode);
    if (episode.count > 1) lines.emplace(episode.last, &episode);
  }
  std::string text;
  for (const auto& [time, episode] : lines)
    text += fmt::format("{} {} kernel: {}\n", formatRfc3339(time), node, episode->text);
  return text;
}

NodeState nodeStateOf(const Json& json) {
  NodeState state{timeAt(json, "time"), textAt(json, "boot")};
  for (const Json& item : itemsAt(json, "devices")) {
    DeviceState& device = state.devices.emplace_back(DeviceState{deviceOfSnapshot(item), gradeAt(item)});
    for (const Json& job : itemsAt(item, "jobs")) device.jobs.push_back(textAt(job, ""));
  }
  for (const Json& item : itemsAt(json, "concerns"))
    state.concerns.push_back({textAt(item, "check"), gradeAt(item), textAt(item, "summary"), textAt(item, "place")});
  return state;
}

}  // namespace inquest
