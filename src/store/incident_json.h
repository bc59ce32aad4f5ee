#pragma once

#include "base/json.h"
#include "model/incident.h"

// An incident as it is stored, which has more than the API shows.
namespace inquest {

Json storedIncidentJson(const Incident& incident);
Incident storedIncidentOf(const Json& json);

Json faultAsJson(const Fault& fault);
Fault faultOf(const Json& json);

}  // namespace inquest
