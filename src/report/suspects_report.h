#pragma once

#include "base/json.h"
#include "report/text_page.h"

namespace inquest {

/// From inquest.suspects/v1.
std::string suspectsAsText(const Json& found, TextStyle style);
/// From inquest.counts/v1.
std::string countsAsText(const Json& counts, TextStyle style);

/// One line for each suspect node, device and driver, and for each lead.
void writeSuspectsInBrief(TextPage& page, const Json& found);

}  // namespace inquest
