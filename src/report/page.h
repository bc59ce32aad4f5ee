#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace inquest {

/// The dashboard, as one HTML file with one script.
std::string_view dashboardPage();
/// That script, whose hash a Content-Security-Policy names.
std::string_view dashboardScript();
/// The page with a run's data in it, so that it needs no server.
std::string pageWithData(const Json& data);

}  // namespace inquest
