#include "store/recording/recording.h"

#include <csignal>
#include <filesystem>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "store/recording/part_files.h"
#include "store/recording/part_writer.h"

namespace inquest {
namespace {

std::optional<int> smallNumberAt(const Json& value, std::string_view path) {
  const auto number = integerAt(value, path);
  return number >= 0 && number < INT32_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

void findEnd(Part& part, Instant now) {
  if (const auto end = instantAt(part.last("end"), "time")) {
    part.until = std::max(*end, part.start);
    return;
  }
  part.until = part.start;
  for (const std::string& name : namesIn(part.folder)) {
    if (name.starts_with(kSeriesHeadPrefix) || name == kEventsFile)
      part.until = std::max(part.until, modificationTime(part.pathOf(name)).value_or(Instant()));
  }
  const auto pid = smallNumberAt(part.facts(), "recorder_pid");
  const bool isHere = pid > 0 && textAt(part.facts(), "process_space") == processSpace();
  // Here, one that was stopped with its job is still alive; after a day its number may be another's.
  part.isLive = isHere ? kill(*pid, 0) == 0 && now - part.until < std::chrono::days(1)
                       : now - part.until < std::chrono::minutes(2);
  if (isHere && !part.isLive && errno == EPERM) part.isLive = now - part.until < std::chrono::minutes(2);
}

std::optional<Part> loadPart(const std::string& folder, Instant now) {
  constexpr size_t kLargestEvents = size_t{16} << 20U;
  Part part{folder};
  const std::string text = readRange(part.pathOf(kEventsFile), 0, kLargestEvents);
  for (const std::string_view line : split(text, '\n')) {
    if (Json event = parseJson(line); event.is_object()) part.events.push_back(std::move(event));
  }
  const auto start = part.events.empty() ? std::nullopt : instantAt(part.facts(), "time");
  if (!start || textAt(part.facts(), "schema") != kPartSchema) return std::nullopt;
  part.start = *start;
  part.writer = enumNamed<PartWriterKind>(textAt(part.facts(), "writer")).value_or(PartWriterKind::kWrapper);
  part.node = asFileName(textAt(part.facts(), "node"));
  part.pod = asFileName(textAt(part.facts(), "pod"));
  part.rank = smallNumberAt(part.facts(), "rank");
  part.task = smallNumberAt(part.facts(), "task");
  findEnd(part, now);
  return part;
}

/// A new attempt starts when a place is taken again, or well after all the others have ended.
void numberAttempts(std::vector<Part>& parts) {
  int attempt = 0;
  std::map<std::string, Instant> ends;
  Instant lastEnd;
  const auto isOuter = [](const Part& part) {
    return part.writer != PartWriterKind::kAgent && textAt(part.facts(), "nested") != "true";
  };
  const bool hasOuter = std::ranges::any_of(parts, isOuter);
  std::map<std::string, Part*> nested;
  for (Part& part : parts) {
    if (hasOuter && !isOuter(part) && part.writer != PartWriterKind::kAgent) {
      // The launcher under the outer wrapper has started this rank again.
      if (Part* earlier = std::exchange(nested[part.slot()], &part);
          earlier != nullptr && earlier->attempt == attempt && !earlier->isLive)
        earlier->isReplaced = true;
    } else if (part.writer != PartWriterKind::kAgent) {
      const auto taken = ends.find(part.slot());
      if ((taken != ends.end() && taken->second <= part.start) ||
          (!ends.empty() && part.start - std::chrono::minutes(5) > lastEnd)) {
        ++attempt;
        ends.clear();
      }
      // One that was killed still looks alive for a while.
      const bool isSilent = part.isLive && part.last("end").is_null();
      ends[part.slot()] = isSilent ? part.until + std::chrono::seconds(15) : part.until;
      lastEnd = std::max(lastEnd, part.until);
    }
    part.attempt = attempt;
  }
}

}  // namespace

const Json& Part::last(std::string_view kind) const {
  static const Json none;
  for (const Json& event : events | std::views::reverse) {
    if (const auto* its = valueAt(event, "kind").if_string(); its != nullptr && std::string_view(*its) == kind)
      return event;
  }
  return none;
}

bool Part::isStalled() const {
  // One that ended well had only paused.
  const bool endedWell = textAt(exit(), "status") == "0" && textAt(exit(), "ended_for_stall") != "true";
  return instantAt(last("stall"), "time") > instantAt(last("resumed"), "time") && !endedWell;
}

std::string Part::slot() const {
  std::string place = "node-" + node;
  if (task) place = fmt::format("task-{}", *task);
  if (rank) place = fmt::format("rank-{}", *rank);
  return writer == PartWriterKind::kClient ? "client-" + place : place;
}

bool Recording::isLive() const {
  const int latest = lastAttempt();
  const bool ignoresAgents = knowsCommand();
  return std::ranges::any_of(parts, [&](const Part& part) {
    return part.isLive && part.attempt == latest && !(ignoresAgents && part.writer == PartWriterKind::kAgent);
  });
}

Instant Recording::until() const { return std::ranges::max_element(parts, {}, &Part::until)->until; }
int Recording::lastAttempt() const { return parts.empty() ? 0 : parts.back().attempt; }

bool Recording::knowsCommand() const {
  return std::ranges::any_of(parts, [](const Part& part) { return part.writer != PartWriterKind::kAgent; });
}

Recording Recording::ofAttempt(int attempt) const {
  Recording one{id};
  std::ranges::copy_if(parts, std::back_inserter(one.parts),
                       [&](const Part& part) { return part.attempt == attempt && !part.isReplaced; });
  return one;
}

Recording loadRecording(std::string id, std::span<const std::string> partFolders, Instant now) {
  Recording recording{std::move(id)};
  for (const std::string& folder : partFolders) {
    if (auto part = loadPart(folder, now)) recording.parts.push_back(std::move(*part));
  }
  std::ranges::stable_sort(recording.parts, {}, &Part::start);
  numberAttempts(recording.parts);
  return recording;
}

std::string processSpace() {
  static const std::string space = [] {
    std::error_code ignored;
    return fmt::format("{} {}", trim(readRegularFile("/proc/sys/kernel/random/boot_id").value_or("")),
                       std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string());
  }();
  return space;
}

}  // namespace inquest
