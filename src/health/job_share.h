#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/json.h"
#include "model/health.h"
#include "model/history.h"

namespace inquest {

/// Those that stand, each with its rule, address and time.
JsonArray kernelFaultsOf(const NodeHealth& health);

/// What a job's owner may see of a look at a node: its state without other jobs' names, and the kernel lines of the
/// job's own time. An earlier kernel fault that still stands is named, without its words.
/// `job` goes into the snapshot. `episodes` add the lines that a reboot or a storm has wiped.
NodeFiles shareOf(const NodeFiles& look, std::span<const Json> kernelFaults, const JsonObject& job,
                  const std::vector<Episode>& episodes = {});

}  // namespace inquest
