#pragma once

#include <string>

#include "investigate/investigate.h"

namespace inquest {

/// "node/gpu01" as "gpu01".
Result<std::string> nodeOfTarget(const std::string& target);

Result<Investigation> investigateNode(const Request& request, ReadProgress& progress);
/// For slurm/JOBID, slurm/NAME, slurm/last, and no target at all.
Result<Investigation> investigateSlurmJob(const Request& request, ReadProgress& progress);

/// For pod/NAME, any other KIND/NAME that owns pods, and a selector.
Result<Investigation> investigateWorkload(const Request& request);
Result<Investigation> investigateClusterNode(const Request& request, const std::string& node);
/// For polyaxon/OWNER/PROJECT/UUID.
Result<Investigation> investigatePolyaxonRun(const Request& request);
/// From the server, or with none from this machine's records. Nothing if the run is not recorded.
Result<std::optional<Investigation>> investigateRecord(const Request& request);

struct RunFilter {
  std::string user;
  Duration since = std::chrono::days(7);
  size_t limit = 20;
};

/// A user's Slurm jobs with their verdicts, the latest first.
Result<std::vector<ListedRun>> listRuns(const RunFilter& filter, const Settings& settings);
}  // namespace inquest
