#pragma once

#include "execute/capacity/holds.h"
#include "server/site.h"

// What the server remembers of faults and holds, across restarts.

namespace inquest {

/// Those that it saw end, and those that the node's own object, if it is given, says were released.
std::vector<EndedHold> endedHoldsOf(Site& site, const std::string& name, const Json& node);
/// A hold that inquest did not release was removed by a person, which is journaled.
void noteEndOfHold(Site& site, const std::string& name, const Json& node, const EndedHold& hold);
/// Notes the end of each hold that stood at the last call and does not now. True if there was one.
bool noteStandingHolds(Site& site, Scheduler scheduler, std::span<const ClusterHold> holds);
size_t countStandingHolds(Site& site);

/// `faults` are all that the source shows of the node now. Each gets the time since which the source has shown it
/// without a break, so that a state that merely lasts never counts as new evidence.
void dateByFirstSighting(Site& site, const std::string& node, std::string_view source, std::vector<Fault>& faults,
                         Instant seen);
std::optional<Instant> firstSightingOf(Site& site, std::string_view source, const Fault& fault);

}  // namespace inquest
