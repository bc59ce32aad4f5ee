#pragma once

#include "execute/polyaxon/operation_program.h"

namespace inquest {

struct RunOverride {
  /// What Polyaxon takes as `content`.
  JsonObject content;
  std::vector<Change> changes;
};

/// Polyaxon applies each override to the Polyaxonfile as it was submitted, so this one repeats the `earlier` one.
Result<RunOverride> overrideFor(const PolyaxonRun& run, const Json& earlier, const Adaptation& adaptation,
                                std::span<const std::string> presets);

/// Its limit, else its request.
std::optional<int64_t> memoryOfReplica(const PolyaxonReplica& replica);
int64_t gpusOfReplica(const PolyaxonReplica& replica);

}  // namespace inquest
