#pragma once

#include "base/json.h"
#include "model/health.h"
#include "model/settings.h"
#include "node/system_tree.h"

namespace inquest {

/// On a node that is starting or having its driver replaced, turns the faults into checks that could not look, and says
/// which of the two it is. Empty for any other node. `node` is its Kubernetes object, if that could be read.
std::string excuseIfNotReady(NodeHealth& health, const Json& node, const SystemTree& tree,
                             const AgentSettings& settings);

/// The status, reason and message of the node's InquestFault condition. It holds no log text.
JsonObject conditionFor(const NodeHealth& health, const std::string& excuse);

}  // namespace inquest
