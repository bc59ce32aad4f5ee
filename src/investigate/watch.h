#pragma once

#include "investigate/investigate.h"

namespace inquest {

/// Looks at a live run again and again, and says on stderr what has changed. Gives the last look, once the run has
/// ended or SIGINT or SIGTERM has come. Only the first look can fail.
Result<Investigation> watchRun(Request request, Duration interval);

}  // namespace inquest
