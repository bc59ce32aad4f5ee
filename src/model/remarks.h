#pragma once

#include <optional>
#include <string>

#include "model/observation.h"

// The entries of a report's lists. A reader may word one too, where its own document says all of it.

namespace inquest {

struct TimelineEntry {
  std::optional<Instant> time;
  Role role = Role::kContext;
  /// "rank 37", "63 ranks", a node, or nothing.
  std::string who;
  std::string text;
  uint64_t count = 1;
  Citation at;
};

struct Finding {
  Cause cause = Cause::kHealthy;
  std::string summary;
  std::string node;
  Device device;
  Citation at;
};

/// Something that was ruled out, or an advisory.
struct Note {
  std::string text;
  std::string why;
  std::string node;
  Device device;
  Citation at;
};

struct Action {
  ActionKind kind = ActionKind::kChange;
  std::string target;
  std::string why;
  std::string command;
};

enum class TriageOutcome : uint8_t { kClear, kLead, kCause, kNotRead, kSkipped };
constexpr auto namesOf(TriageOutcome /*tag*/) {
  return std::to_array<std::string_view>({"clear", "lead", "cause", "not_read", "skipped"});
}

struct TriageStep {
  std::string name;
  TriageOutcome outcome = TriageOutcome::kClear;
  std::string detail;
};

/// What a queue, an autoscaler or the pools' sizes say of a wait.
struct WaitNote {
  enum class From : uint8_t { kAutoscaler, kQueue, kPools };
  From from = From::kPools;
  TimelineEntry entry;
  std::string advice;
};

}  // namespace inquest
