#pragma once

#include "model/incident.h"
#include "server/site.h"

namespace inquest {

/// Finds the run that has taken up an incident's work, whoever started it, and judges its recovery. True while more
/// may be learnt.
bool lookForRecovery(Site& site, Incident& incident);

}  // namespace inquest
