#pragma once

#include "record/launch.h"

namespace inquest {

/// Runs the command as if nothing stood between, and ends this process as the command ended.
[[noreturn]] void runWrapped(Launch launch);

}  // namespace inquest
