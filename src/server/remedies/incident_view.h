#pragma once

#include "base/json.h"
#include "model/incident.h"

namespace inquest {

/// Names what a plan would change, so that an approval covers that and nothing else.
std::string digestOf(const Plan& plan);

/// As the API and the notifications give it.
JsonObject incidentAsJson(const Incident& incident);

}  // namespace inquest
