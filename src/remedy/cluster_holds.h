#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/action.h"
#include "model/fault.h"

// What inquest holds out of a Kubernetes cluster, and the choices about it.

namespace inquest {

/// The key of its taints, on nodes and on devices.
constexpr std::string_view kHoldTaint = "inquest/unhealthy";

/// A DeviceTaintRule, or a cordon, of inquest's own.
struct ClusterHold {
  Fault fault;
  Instant since;
  std::string actor;
  /// A person overruled the evidence, so only a person ends it.
  bool isForced = false;
  /// The node was not cordoned before.
  bool madeCordon = false;
  /// Its daemons are being restarted, and would not come back to a tainted node.
  bool awaitsTaint = false;
  /// Its name. Empty for a whole node.
  std::string rule;
  DraName selector;

  bool isOfNode() const { return rule.empty(); }
};

/// A hold that is over, by a release or by a person's own hand.
struct EndedHold {
  Device device;
  bool wasOfNode = false;
  Instant since;
  Instant time;
};

/// Its UUID, else its address, else its DRA name; empty if it is not known.
std::string identityOf(const Device& device);
/// Whether both are of one physical device, or both of none. A DRA name counts only where nothing else is known.
bool isSameHardware(const Device& a, const Device& b);

/// The one DRA name that stands for the device among those that its node publishes now. A device that is withdrawn
/// keeps its last name, or is parked on one that matches nothing once another has taken that. Nothing if it has several
/// names, as with MIG, or has never had one.
std::optional<DraName> selectorFor(const Device& device, std::span<const Device> published);
bool isParked(const DraName& selector);

struct PoolMember {
  std::string name;
  std::string pool;
  size_t devices = 0;
};

/// Why `wanted` would take a pool over its cap. Holds on nodes that are not among the members do not count.
std::optional<std::string> capAgainst(const ClusterHold& wanted, std::span<const ClusterHold> others,
                                      std::span<const PoolMember> members, const Limits& limits);
/// Why one more action would be too many, by the cluster's own marks and by the actor's journal.
std::optional<std::string> paceAgainst(std::span<const Instant> holdsMade, std::span<const JournalEntry> journal,
                                       const Limits& limits, Instant now);

/// When the last hold ended that covered the fault. Evidence up to then is acknowledged.
std::optional<Instant> acknowledgedUntil(const Fault& fault, std::span<const EndedHold> ended);
/// How long the check must pass before the server lifts the hold. Nothing if it keeps coming back.
std::optional<Duration> releaseDelayOf(const ClusterHold& hold, std::span<const EndedHold> ended, Duration base);

/// A count that is one short says no more than the fault of the GPU that is missing, and would cost the whole node.
void dropUnnamedRepeats(std::vector<Fault>& faults);
/// It comes and goes by itself, or while a node starts.
bool canClearByItself(const Fault& fault);
bool isSilenced(const Fault& fault, std::span<const Silence> silences, Instant now);
/// "reset", "reboot" or "replace"; empty if none of them would help.
std::string_view repairActionFor(const Fault& fault);

}  // namespace inquest
