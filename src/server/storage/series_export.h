#pragma once

#include "server/site.h"

namespace inquest {

/// Sends the parts' samples out by remote write. The server's own copy goes only when the part has ended,
/// `series.keep_own` has passed, and the store has given back as many as there were.
void exportSeries(Site& site);

}  // namespace inquest
