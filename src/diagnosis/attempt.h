#pragma once

#include <span>
#include <vector>

#include "diagnosis/clocks.h"
#include "diagnosis/event.h"
#include "diagnosis/placements.h"
#include "diagnosis/pod_devices.h"

namespace inquest {

/// One try of a run, from all its logs.
struct Attempt {
  /// Counted from 0, as schedulers count restarts.
  int number = 0;
  bool announced = false;
  /// inquest itself took its pods' health from the last moment at which they ran.
  bool wasLookedAt = false;
  /// By log, then by line.
  std::vector<Event> events;
  Placements placements;
  /// Of the last attempt only, since a scheduler keeps no more.
  RunRecords records;
  std::vector<HeldDevice> held;
  /// What the flight recorders show together.
  std::unique_ptr<Observation> inferred;
  /// Of the log that got furthest.
  Progress progress;
  const Log* progressLog = nullptr;
  std::optional<Instant> progressTime;
  std::optional<Instant> start;
  std::optional<Instant> end;
  /// The report that training ended well, if it counts.
  const Event* finish = nullptr;
};

/// The attempts in the logs, oldest first. Logs that hold different numbers of them are aligned at the last.
std::vector<Attempt> attemptsOf(std::span<const Log* const> logs, const RunRecords& records, const RuleSet& rules,
                                Clocks& clocks);

}  // namespace inquest
