#pragma once

#include <map>
#include <span>

#include "base/json.h"
#include "model/fleet.h"
#include "model/gap.h"

namespace inquest {

/// Where several apply, the last counts.
enum class Condition : uint8_t { kUnknown, kHealthy, kWarning, kSuspect, kOut, kFault, kHeld };
constexpr auto namesOf(Condition /*tag*/) {
  return std::to_array<std::string_view>({"unknown", "healthy", "warning", "suspect", "out", "fault", "held"});
}

struct MappedNode {
  Condition condition = Condition::kUnknown;
  std::string why;
  /// By UUID, or failing that by another name.
  std::map<std::string, Condition> devices;

  void note(Condition other, const std::string& reason) {
    if (other > condition) std::tie(condition, why) = std::tie(other, reason);
  }
  void noteDevice(const std::string& device, Condition other) { devices[device] = std::max(devices[device], other); }
};

struct HeldCapacity {
  std::string node;
  /// Empty for the whole node.
  std::string device;
  std::string reason;
  std::optional<Instant> since;
};

/// A run that is alive, and holds GPUs that do nothing.
struct IdleRun {
  std::string run;
  std::string label;
  std::string team;
  int64_t idleGpus = 0;
  int64_t measuredGpus = 0;
};

/// What is known of a fleet besides its attempts.
struct FleetFacts {
  std::map<std::string, MappedNode> nodes;
  std::vector<HeldCapacity> held;
  std::vector<IdleRun> idleRuns;
  std::vector<Duration> detections;
  std::vector<Duration> recoveries;
  std::vector<Gap> gaps;
};

/// inquest.fleet/v1. The attempts are in the order of their runs and starts.
JsonObject fleetReport(std::span<const PastAttempt> attempts, FleetFacts facts, std::string_view source, Instant from,
                       Instant to);

}  // namespace inquest
