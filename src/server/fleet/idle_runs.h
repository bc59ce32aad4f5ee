#pragma once

#include "fleet/fleet_report.h"
#include "server/site.h"

namespace inquest {

/// Looks at the GPUs of every run that lives. That takes seconds on a large fleet, so the result is stored.
void measureIdleRuns(Site& site);
/// Every run that was measured; none if that was long ago.
std::vector<IdleRun> idleRunsOf(Site& site);

}  // namespace inquest
