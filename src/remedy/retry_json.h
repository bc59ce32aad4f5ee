#pragma once

#include "base/json.h"
#include "model/retry.h"

// The forms in which these are stored, in annotations, comments and the server's records. Reading never fails: what is
// missing or malformed is empty.
namespace inquest {

Json adaptationAsJson(const Adaptation& adaptation);
Adaptation adaptationOf(const Json& json);

Json attemptAsJson(const AttemptFacts& attempt);
AttemptFacts attemptOf(const Json& json);

Json lineageAsJson(const Lineage& lineage);
Lineage lineageOf(const Json& json);

/// inquest.recovery/v1
Json recoveryAsJson(const Recovery& recovery);
Recovery recoveryOf(const Json& json);

/// Within what an int holds, and not negative.
int smallNumberAt(const Json& json, std::string_view path);

}  // namespace inquest
