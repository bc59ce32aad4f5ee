#pragma once

#include <set>
#include <span>

#include "base/enum_names.h"
#include "base/json.h"
#include "model/usage.h"

namespace inquest {

enum class PartWriterKind : uint8_t { kWrapper, kClient, kAgent };
constexpr auto namesOf(PartWriterKind /*tag*/) {
  return std::to_array<std::string_view>({"wrapper", "client", "agent"});
}

struct Part {
  std::string folder;
  /// The first is its start.
  std::vector<Json> events;
  PartWriterKind writer = PartWriterKind::kWrapper;
  std::string node;
  std::string pod;
  std::optional<int> rank;
  std::optional<int> task;
  int attempt = 0;
  Instant start;
  /// Its end, or its last sign of life.
  Instant until;
  bool isLive = false;
  /// A later part of its attempt has its place, so its end is not the run's.
  bool isReplaced = false;
  /// Whoever reads it made it, or a node's agent did. Otherwise its nodes and times are only its sender's word.
  bool isVouched = true;
  /// Its samples are only in the site's store of series.
  bool hasMovedSeries = false;

  std::string pathOf(std::string_view name) const { return folder + "/" + std::string(name); }
  const Json& facts() const { return events.front(); }
  /// Null if there is none.
  const Json& last(std::string_view kind) const;
  /// How its command ended, which is on record before the part is complete. Null if that was not seen.
  const Json& exit() const { return last("end").is_null() ? last("exit") : last("end"); }
  /// Its last stall did not pass.
  bool isStalled() const;
  bool isLost() const { return !isLive && exit().is_null(); }
  /// What tells it from the other parts of its attempt.
  std::string slot() const;
};

/// All that was recorded of one run.
struct Recording {
  std::string id;
  /// By their start.
  std::vector<Part> parts;

  bool isLive() const;
  Instant start() const { return parts.front().start; }
  Instant until() const;
  int lastAttempt() const;
  /// It has a part from inside the run, and not only agents'.
  bool knowsCommand() const;
  Recording ofAttempt(int attempt) const;
};

/// A folder that holds no part of a known version is passed over.
Recording loadRecording(std::string id, std::span<const std::string> partFolders, Instant now);

/// Tells one running process from any other, on any machine.
std::string processSpace();

}  // namespace inquest
