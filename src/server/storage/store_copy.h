#pragma once

#include "base/json.h"
#include "base/result.h"
#include "model/settings.h"

// Each leaves its source as it is, may be run again if it was cut short, and gives inquest.store_copy/v1.
namespace inquest {

/// From the server's own folder to the engines that the settings name. No server may be running.
Result<JsonObject> moveStore(const Settings& settings);
/// To an embedded store in `folder`, also while servers run.
Result<JsonObject> backUpStore(const Settings& settings, const std::string& folder);
/// Into a store that has no runs, with all acting paused.
Result<JsonObject> restoreStore(const Settings& settings, const std::string& folder);

}  // namespace inquest
