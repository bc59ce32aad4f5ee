#pragma once

#include "base/json.h"
#include "slurm/slurm_client.h"

namespace inquest {

/// What a job's record asks for, and sinfo's rows for its partitions, as the fields of inquest.capacity/v1.
Result<JsonObject> fetchCapacity(const SlurmClient& slurm, std::string_view jobRecord);

}  // namespace inquest
