#include "investigate/recording/run_document.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

constexpr size_t kMostMarksOfKind = 500;

template <typename Visit>
void forEachEvent(const Recording& recording, std::string_view kind, Visit visit) {
  for (const Part& part : recording.parts) {
    for (const Json& event : part.events) {
      if (textAt(event, "kind") == kind) visit(part, event);
    }
  }
}

/// The parts whose word on the run counts most come first: those from inside it, of the latest attempt and lowest rank.
std::vector<const Part*> partsByAuthority(const Recording& recording) {
  std::vector<const Part*> parts;
  parts.reserve(recording.parts.size());
  for (const Part& part : recording.parts) parts.push_back(&part);
  std::ranges::stable_sort(parts, {}, [](const Part* part) {
    return std::tuple(part->writer == PartWriterKind::kAgent, -part->attempt, part->writer,
                      part->rank.value_or(part->task.value_or(0)));
  });
  return parts;
}

Json factOf(std::span<const Part* const> parts, std::string_view name) {
  for (const Part* part : parts) {
    for (const Json& event : part->events) {
      if (const Json& value = valueAt(event, name);
          !value.is_null() && isOneOf(textAt(event, "kind"), {"start", "facts"}))
        return value;
    }
  }
  return nullptr;
}

/// The wrapper's --param and the program's config together.
JsonObject mergedFact(const Part& leader, const Recording& recording, std::string_view name) {
  JsonObject merged;
  const auto take = [&](const Json& event) {
    for (const auto& entry : valueAt(event, name).is_object() ? valueAt(event, name).get_object() : JsonObject())
      merged.emplace(entry.key(), textAt(entry.value(), ""));
  };
  take(leader.facts());
  forEachEvent(recording, "facts", [&](const Part& part, const Json& event) {
    if (part.attempt == leader.attempt) take(event);
  });
  return merged;
}

std::string recipeOf(const Json& facts) {
  constexpr size_t kRecipeDigits = 12;
  if (itemsAt(facts, "command").empty()) return {};
  std::map<std::string, std::string> sorted;
  for (const auto& entry : facts.at("params").get_object()) sorted[entry.key()] = textAt(entry.value(), "");
  const auto pairOf = [](const auto& entry) { return JsonArray{entry.first, entry.second}; };
  return "v1-" + sha256Of(packJson(JsonArray{facts.at("image"), facts.at("command"), jsonArray(sorted, pairOf)}))
                     .substr(0, kRecipeDigits);
}

JsonObject factsOfRecording(const Recording& recording, std::span<const Part* const> parts,
                            std::span<const UsedDevice> devices) {
  const auto text = [&](std::string_view name) { return orNull(textAt(factOf(parts, name), "")); };
  return {{"command", jsonArray(textsAt(factOf(parts, "command"), ""), std::identity())},
          {"image", text("image")},
          {"revision", text("revision")},
          {"directory", text("directory")},
          {"driver_version", devices.empty() ? Json() : orNull(devices.front().device.driverVersion)},
          {"params", mergedFact(*parts.front(), recording, "params")},
          {"environment", mergedFact(*parts.front(), recording, "environment")}};
}

JsonObject partAsJson(const Part& part) {
  JsonObject json{{"node", part.node},
                  {"rank", orNull(part.rank)},
                  {"task", orNull(part.task)},
                  {"start", formatRfc3339(part.start)},
                  {"end", part.isLive ? Json() : Json(formatRfc3339(part.until))},
                  {"lost", part.isLost()}};
  for (const std::string_view name : {"status", "signal", "interrupted", "not_started", "ended_for_stall", "lost"}) {
    if (const Json& value = valueAt(part.exit(), name); !value.is_null()) json[name] = value;
  }
  const Json& stall = part.last("stall");
  if (part.isStalled()) json["stall"] = JsonObject{{"since", textAt(stall, "since")}, {"text", textAt(stall, "text")}};
  return json;
}

JsonObject markOf(std::string_view kind, Instant time, std::string_view text, std::optional<Instant> end = {}) {
  return {{"kind", kind}, {"time", formatRfc3339(time)}, {"end", orNull(end)}, {"text", text}};
}

void addAttemptMarks(const Recording& recording, JsonArray& marks) {
  for (int number = std::max(recording.lastAttempt() - int{kMostMarksOfKind}, 0); number <= recording.lastAttempt();
       ++number) {
    const Recording attempt = recording.ofAttempt(number);
    marks.emplace_back(number == 0 ? markOf("state", attempt.start(), "Started")
                                   : markOf("attempt", attempt.start(), fmt::format("Attempt {} started", number)));
    if (attempt.isLive() || !attempt.knowsCommand()) continue;
    const Part* failed = nullptr;
    for (const Part& part : attempt.parts) {
      if (part.writer != PartWriterKind::kAgent && textAt(part.exit(), "status") != "0" &&
          (failed == nullptr || part.until < failed->until))
        failed = &part;
    }
    if (failed == nullptr) {
      marks.emplace_back(markOf("state", attempt.until(), "The command exited 0"));
    } else {
      const std::string who = failed->rank ? fmt::format("Rank {}", *failed->rank) : "The command";
      marks.emplace_back(markOf("state", failed->until, fmt::format("{} {}", who, describeExit(partAsJson(*failed)))));
    }
  }
}

JsonArray marksOf(const Recording& recording) {
  JsonArray marks;
  addAttemptMarks(recording, marks);
  const auto addAll = [&](std::string_view eventKind, std::string_view markKind, auto textOf) {
    // Every rank may report the same thing.
    std::map<std::pair<Instant, std::string>, JsonObject> distinct;
    forEachEvent(recording, eventKind, [&](const Part& part, const Json& event) {
      const Instant time = instantAt(event, eventKind == "stall" ? "since" : "time").value_or(part.start);
      const std::string text = textOf(part, event);
      distinct.emplace(std::pair(Instant(std::chrono::round<std::chrono::seconds>(time)), text),
                       markOf(markKind, time, text, instantAt(event, "end")));
    });
    const size_t stride = distinct.size() / kMostMarksOfKind + 1;
    for (size_t left = distinct.size(); auto& [key, mark] : distinct) {
      if (--left % stride == 0) marks.emplace_back(std::move(mark));
    }
  };
  const auto ownText = [](const Part&, const Json& event) { return textAt(event, "text"); };
  addAll("checkpoint", "checkpoint", [](const Part&, const Json& event) {
    const auto step = integerAt(event, "step");
    return fmt::format("Checkpoint{}: {}", step ? " at step " + withThousands(*step) : "", textAt(event, "path"));
  });
  addAll("phase", "phase", [](const Part&, const Json& event) { return textAt(event, "name"); });
  addAll("xid", "fault", [](const Part& part, const Json& event) {
    return fmt::format("Xid {} on {} {}", textAt(event, "code"), part.node, textAt(event, "device.pci"));
  });
  addAll("not_finite", "fault", ownText);
  addAll("stall", "stall", ownText);
  addAll("resumed", "state", [](const Part&, const Json&) { return std::string("Progress resumed"); });
  return marks;
}

/// What the Python client reported. The readers find the rest in the output.
JsonObject progressOf(const Recording& attempt) {
  JsonObject progress;
  forEachEvent(attempt, "progress", [&](const Part&, const Json& event) {
    if (const auto first = integerAt(progress["first_step"], ""); !first || integerAt(event, "step") < first)
      progress["first_step"] = valueAt(event, "step");
    if (integerAt(event, "step") < integerAt(progress["step"], "")) return;
    for (const std::string_view name : {"step", "loss", "time", "not_finite_since"})
      progress[name] = valueAt(event, name);
  });
  std::optional<Instant> saved;
  forEachEvent(attempt, "checkpoint", [&](const Part&, const Json& event) {
    if (instantAt(event, "time") < saved) return;
    saved = instantAt(event, "time");
    progress["checkpoint"] = JsonObject{{"step", valueAt(event, "step")}, {"path", textAt(event, "path")}};
  });
  return progress;
}

}  // namespace

std::vector<UsedDevice> devicesOf(const Recording& recording) {
  std::map<std::tuple<std::string, std::optional<int>, std::string>, UsedDevice> sorted;
  std::map<std::pair<std::string, std::string>, std::optional<int>> indexes;
  for (const Part& part : recording.parts) {
    for (const Json& entry : itemsAt(part.last("devices"), "devices")) {
      UsedDevice used = usedDeviceOf(entry);
      const std::string key = deviceKey(used.device);
      UsedDevice& known =
          sorted[{part.node, indexes.emplace(std::pair(part.node, key), used.device.index).first->second, key}];
      known.node = part.node;
      known.device.fillFrom(used.device);
      known.isHeld = known.isHeld || used.isHeld;
      std::set<int> ranks(known.ranks.begin(), known.ranks.end());
      ranks.insert(used.ranks.begin(), used.ranks.end());
      known.ranks.assign(ranks.begin(), ranks.end());
    }
  }
  std::vector<UsedDevice> devices;
  devices.reserve(sorted.size());
  for (auto& [key, used] : sorted) devices.push_back(std::move(used));
  return devices;
}

JsonObject runDocumentOf(const Recording& recording, int attemptNumber, Instant now) {
  constexpr size_t kMostXids = 1000;
  const Recording attempt = recording.ofAttempt(attemptNumber);
  const std::vector<const Part*> parts = partsByAuthority(recording);
  const std::vector<UsedDevice> devices = devicesOf(attempt);
  const JsonObject facts = factsOfRecording(recording, parts, devices);
  JsonObject document{{"schema", kRunSchema}, {"id", recording.id}, {"time", formatRfc3339(now)}};
  for (const std::string_view name : {"project", "name", "user", "scheduler", "cluster", "namespace", "job"})
    document[name] = orNull(textAt(factOf(parts, name), ""));
  document["recipe"] = orNull(recipeOf(facts));
  document["attempt"] = attemptNumber;
  document["live"] = attempt.isLive();
  document["start"] = formatRfc3339(attempt.start());
  document["end"] = attempt.isLive() ? Json() : Json(formatRfc3339(attempt.until()));
  document["facts"] = facts;
  document["progress"] = progressOf(attempt);
  std::map<std::string, std::string> podByDevice;
  JsonArray ends;
  for (const Part& part : attempt.parts) {
    if (part.writer != PartWriterKind::kAgent) ends.emplace_back(partAsJson(part));
    for (const Json& entry : itemsAt(part.last("devices"), "devices"))
      podByDevice[deviceKey(usedDeviceOf(entry).device)] = part.pod;
  }
  document["parts"] = std::move(ends);
  document["devices"] = jsonArray(devices, [&](const UsedDevice& used) {
    JsonObject json = usedDeviceAsJson(used);
    json["pod"] = orNull(podByDevice[deviceKey(used.device)]);
    return json;
  });
  JsonArray xids;
  forEachEvent(attempt, "xid", [&](const Part& part, const Json& event) {
    UsedDevice used = usedDeviceOf(valueAt(event, "device"));
    used.node = part.node;
    if (xids.size() < kMostXids)
      xids.emplace_back(JsonObject{
          {"time", valueAt(event, "time")}, {"code", valueAt(event, "code")}, {"device", usedDeviceAsJson(used)}});
  });
  document["xids"] = std::move(xids);
  document["marks"] = marksOf(recording);
  std::map<std::string, std::string> absent;
  forEachEvent(recording, "absent",
               [&](const Part&, const Json& event) { absent[textAt(event, "what")] = textAt(event, "why"); });
  document["absent"] =
      jsonArray(absent, [](const auto& entry) { return JsonObject{{"what", entry.first}, {"why", entry.second}}; });
  return document;
}

std::vector<Absence> absencesIn(const Json& runDocument) {
  std::vector<Absence> absent;
  for (const Json& entry : itemsAt(runDocument, "absent"))
    absent.push_back({textAt(entry, "what"), textAt(entry, "why")});
  return absent;
}

std::vector<std::string> sourceFoldersOf(const Recording& recording) {
  std::vector<std::string> folders;
  std::map<std::string, int> uses;
  for (const Part& part : recording.parts) {
    std::string place = part.task ? fmt::format("task-{}", *part.task) : std::string(nameOf(part.writer));
    if (part.rank) place = fmt::format("rank-{}", *part.rank);
    if (part.attempt > 0) place = fmt::format("attempt-{}.{}", part.attempt, place);
    if (const int use = ++uses[fmt::format("{}/{}", part.node, place)]; use > 1)
      place = fmt::format("{}.{}", use, place);
    folders.push_back(fmt::format("parts/{}/{}/", part.node, place));
  }
  return folders;
}

}  // namespace inquest
