#pragma once

#include "health/node_checker.h"

// A Slurm node's own check, which is all that may drain it.

namespace inquest {

/// A fresh check if the node is this machine; else the one that it kept, if that is recent and later than `after`.
Result<NodeHealth> ownCheckOf(const NodeStore& store, const NodeChecker& checker, const Settings& settings,
                              Instant after);
/// With the faults of a deep check that failed in the last day.
Result<NodeHealth> ownCheckWithDeepOf(const NodeStore& store, const NodeChecker& checker, const Settings& settings);

}  // namespace inquest
