#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "model/device.h"
#include "model/rule.h"

namespace inquest {

/// What may take capacity away: a fault that no program can cause, which inquest itself read from the node or the
/// scheduler.
struct Fault {
  Scheduler scheduler = Scheduler::kKubernetes;
  std::string node;
  /// Tells the machine from a later one of its name. Empty if unknown.
  std::string nodeUid;
  /// Not known for a fault of the whole node.
  Device device;
  Cause cause = Cause::kGpuUnhealthy;
  Remedy remedy = Remedy::kReset;
  std::string rule;
  /// inquest's own words, with no text of any log.
  std::string summary;
  /// Its onset, or its first sighting.
  std::optional<Instant> time;
  /// The verdict that showed it, if a run's did.
  std::string run;
  int revision = 0;
};

}  // namespace inquest
