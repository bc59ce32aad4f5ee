#pragma once

#include "cli/command.h"

namespace inquest {

struct FleetOptions {
  std::string attemptsFile;
  /// "server", "sacct" or "local"; empty for the first that is there.
  std::string source;
  std::string since;
  /// By "recipe", "node", "device" or "driver".
  std::map<std::string, std::string> named;
};

Result<Output> runSuspects(const CommonOptions& common, const FleetOptions& options);
Result<Output> runReport(const CommonOptions& common, const FleetOptions& options);

}  // namespace inquest
