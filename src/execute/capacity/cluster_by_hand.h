#pragma once

#include "execute/by_hand.h"

// The Kubernetes side of by_hand.h.

namespace inquest {

Result<Plan> fixClusterNode(const std::string& node, const ActionRequest& request, const Settings& settings);
/// For a run whose verdict blames a node.
Result<Plan> fixClusterRun(const Investigation& found, const ActionRequest& request, const Settings& settings);
Result<Plan> releaseClusterNode(const std::string& node, const ActionRequest& request, const Settings& settings);

/// Puts it on the node's object, where the server sees it too.
Result<void> silenceClusterNode(const std::string& node, const Silence& silence, const Settings& settings);
void addClusterStatus(FleetStatus& status, const Settings& settings);

}  // namespace inquest
