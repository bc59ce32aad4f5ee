#pragma once

#include "server/site.h"

namespace inquest {

/// A made-up fortnight of further nodes, one of which fails runs and passes its checks, for the real statistics to
/// find.
void addSampleFleet(Site& site);

}  // namespace inquest
