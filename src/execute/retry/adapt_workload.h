#pragma once

#include "base/json.h"
#include "model/action.h"
#include "model/retry.h"

namespace inquest {

/// Makes an adaptation's changes in a workload's templates, and lists each once.
Result<void> adaptWorkload(Json& workload, const Adaptation& adaptation, const std::string& container,
                           std::vector<Change>& changes);

}  // namespace inquest
