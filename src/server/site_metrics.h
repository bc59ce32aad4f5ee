#pragma once

#include "server/site.h"

namespace inquest {

/// In Prometheus's text format. `leader` is null on a replica that does not lead.
std::string metricsOfSite(Site& site, const Site* leader);

}  // namespace inquest
