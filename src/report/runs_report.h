#pragma once

#include <vector>

#include "base/json.h"
#include "model/report.h"
#include "report/text_page.h"

namespace inquest {

std::string runsAsText(const JsonArray& runs, TextStyle style);
/// The rows of inquest.recorded_runs/v1.
std::string recordedRunsAsText(const JsonArray& runs, TextStyle style);

}  // namespace inquest
