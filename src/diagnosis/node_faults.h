#pragma once

#include <deque>
#include <span>
#include <vector>

#include "diagnosis/clocks.h"
#include "diagnosis/event.h"
#include "diagnosis/pod_devices.h"
#include "rules/rule_set.h"

namespace inquest {

/// What the kernel, a tool or the cluster said of a device or of its node.
struct NodeFault : Event {
  Device device;
  /// The node has restarted since.
  bool beforeReboot = false;
  /// Its log, which has no wall clock, runs on for this long after it.
  Duration age{};
  /// It comes from the status of one of the run's own pods.
  bool isRunsOwn = false;

  /// It takes the device or the node out of service until someone acts.
  bool needsRepair() const;
};

struct NodeEvidence {
  /// The gravest first, and among equals the earliest.
  std::vector<NodeFault> faults;
  /// Worth knowing, but never a verdict by themselves.
  std::vector<NodeFault> warnings;
  /// What follows from several documents together.
  std::deque<Observation> inferred;
};

NodeEvidence readNodeEvidence(std::span<const Log* const> logs, const std::vector<HeldDevice>& held,
                              const Inventory& inventory, const RuleSet& rules, Clocks& clocks);

}  // namespace inquest
