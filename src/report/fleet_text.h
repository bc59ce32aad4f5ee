#pragma once

#include "base/json.h"
#include "report/text_page.h"

namespace inquest {

/// From inquest.fleet/v1.
std::string fleetAsText(const Json& fleet, TextStyle style);

}  // namespace inquest
