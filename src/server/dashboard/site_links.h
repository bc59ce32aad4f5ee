#pragma once

#include "model/records.h"
#include "model/report.h"
#include "model/settings.h"
#include "store/recording/recording.h"

namespace inquest {

/// Each with its `name`, and its `url` filled in. None for a run that has not started.
JsonArray linksOfRun(std::span<const SiteLink> links, const RunRecord& run, const Report& place,
                     const Recording& recording);

}  // namespace inquest
