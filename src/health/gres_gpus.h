#pragma once

#include <span>
#include <vector>

#include "base/json.h"
#include "model/device.h"
#include "readers/slurm/slurm_conf.h"
#include "slurm/slurm_client.h"

// From Slurm's numbers for a node's GPUs to the devices.

namespace inquest {

/// Nothing where the position cannot be told for certain, as when a GPU has gone and the others have moved up.
std::optional<Device> gpuAtGres(int position, const Json& snapshot, const SlurmNodeConfig& config);

/// For the "gpus" of a job's record. `list` is as in SLURM_JOB_GPUS.
JsonArray gpusOfJob(std::string_view list, const Json& snapshot, const SlurmNodeConfig& config);

/// The same from the numbers of device files, which are all that Slurm 20.11 gives a hook.
JsonArray gpusOfJobByFiles(std::string_view list, const Json& snapshot);

/// Those that Slurm has given to no job; on a machine without Slurm, all.
Result<std::vector<Device>> unallocatedGpus(const Json& snapshot, const SlurmNodeConfig& config,
                                            const SlurmClient& slurm);

}  // namespace inquest
