#pragma once

#include <string>

#include "base/json.h"

namespace inquest {

/// A GPU that has fallen off the bus no longer gives the serial number that its repair needs. So each one's names are
/// kept in the file, and the snapshot gains `silent_gpus` for those that now give none.
void recallGpuIdentities(JsonObject& snapshot, const std::string& file);

}  // namespace inquest
