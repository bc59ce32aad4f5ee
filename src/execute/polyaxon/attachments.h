#pragma once

#include <optional>
#include <string>

#include "investigate/investigate.h"

namespace inquest {

struct PolyaxonClaim {
  /// polyaxon/OWNER/PROJECT/UUID
  std::string target;
  /// Of the pod whose labels named it; nothing if a person did.
  std::optional<std::string> podSpace;
};

/// Adds the bundle as an artifact, and the report's main facts as outputs. `report` is an inquest.report/v1.
Result<void> attachToPolyaxon(const PolyaxonClaim& run, const Json& report, std::string_view bundle,
                              const Settings& settings);

/// The same for what was found of `target`, which is a run of Polyaxon or its pods. Gives the run as a target.
Result<std::string> attachInvestigation(const std::string& target, Investigation& found, const Settings& settings);

}  // namespace inquest
