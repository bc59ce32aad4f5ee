#pragma once

#include <optional>
#include <string>

#include "model/action.h"
#include "model/fault.h"
#include "model/retry.h"

namespace inquest {

enum class IncidentKind : uint8_t { kFault, kFailure, kWait, kRelease };
constexpr auto namesOf(IncidentKind /*tag*/) {
  return std::to_array<std::string_view>({"fault", "failure", "wait", "release"});
}

enum class IncidentState : uint8_t {
  kOpen,
  kObserved,
  kProposed,
  kWaiting,
  kActing,
  kDone,
  kRefused,
  kRejected,
  kFailed,
  kClosed
};
constexpr auto namesOf(IncidentState /*tag*/) {
  return std::to_array<std::string_view>(
      {"open", "observed", "proposed", "waiting", "acting", "done", "refused", "rejected", "failed", "closed"});
}

/// One thing that the server may act on, with its one plan.
struct Incident {
  /// The same whenever the same thing is seen. Letters, digits, '.', '_' and '-'.
  std::string id;
  IncidentKind kind = IncidentKind::kFailure;
  Scheduler scheduler = Scheduler::kKubernetes;
  Instant opened;
  Cause cause = Cause::kHealthy;
  /// inquest's own words, with no text of any log.
  std::string title;
  /// As `fix`, `retry` or `release` would take it.
  std::string target;
  /// The run that it is about, or that showed the fault.
  std::string run;
  int revision = 0;
  /// A namespace or a partition.
  std::string space;
  std::string user;
  std::string node;
  /// A UUID, or else an address or a DRA name.
  std::string device;
  /// For a fault or a release.
  std::optional<Fault> fault;
  /// For a failure.
  std::optional<AttemptFacts> attempt;

  IncidentState state = IncidentState::kOpen;
  /// Why it is in that state.
  std::string why;
  Plan plan;
  std::string approver;
  /// When the server next looks at it.
  std::optional<Instant> due;
  std::optional<Recovery> recovery;
  /// The run that took up the work, which is the same one after a requeue or a replacement.
  std::string followUpRun;
  /// The channels that have taken its notification.
  std::vector<std::string> notified;
  /// Rises with each opening; for paging.
  int64_t number = 0;
};

}  // namespace inquest
