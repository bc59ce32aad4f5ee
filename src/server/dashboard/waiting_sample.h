#pragma once

#include "investigate/investigator.h"
#include "server/site.h"

namespace inquest {

/// Adds a made-up Slurm job that waits, judged from the records that Slurm would give.
void addWaitingSample(Site& site, const Investigator& investigator);

}  // namespace inquest
