#pragma once

#include "base/json.h"
#include "base/result.h"
#include "model/records.h"
#include "model/settings.h"

namespace inquest {

/// The server's runs that fit the query, the latest first.
Result<JsonArray> listServersRuns(const RunQuery& query, size_t limit, const Settings& settings);

/// The runs that were recorded here, and the user's Slurm jobs, as the rows of inquest.runs/v1.
Result<JsonArray> listOwnRuns(const RunQuery& query, size_t limit, const Settings& settings);

/// inquest.comparison/v1, of two targets that `diagnose` takes.
Result<Json> compareTargets(const std::string& a, const std::string& b, const Settings& settings);

}  // namespace inquest
