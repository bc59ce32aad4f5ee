#pragma once

#include "server/site.h"

namespace inquest {

/// Removes the runs that ended too long ago, then the oldest while the store is too large, and what none of the rest
/// can need. A run that is alive or not yet final stays.
void applyRetention(Site& site);

}  // namespace inquest
