#pragma once

#include "fleet/fleet_report.h"
#include "kubernetes/discovery.h"
#include "model/history.h"

// What the schedulers and the agents say of the fleet now. What cannot be asked becomes a gap.
namespace inquest {

void addSlurmNodes(FleetFacts& facts, const Settings& settings);
/// Only a node that has accelerators, or should have.
void addClusterNode(FleetFacts& facts, const Json& node);
void addClusterHolds(FleetFacts& facts, const Cluster& cluster);
void addAgentsWord(FleetFacts& facts, const std::string& node, const NodeState& state);

/// From whichever schedulers are in reach.
FleetFacts fleetFactsInReach(const Settings& settings);

}  // namespace inquest
