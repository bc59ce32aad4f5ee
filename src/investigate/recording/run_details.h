#pragma once

#include "investigate/recording/run_logs.h"

namespace inquest {

/// What the run page shows beside the report and the charts. `document` is the run's inquest.run/v1, and may be null.
JsonObject detailsOf(const Json& document, const Json& report, std::span<const RunLog> logs);

/// A row of the list of runs, as far as a report and a run's document tell.
JsonObject rowOf(const Json& document, const Json& report);

/// Null if the bundle has no such artifact.
Json documentIn(const Bundle& bundle, std::string_view source);
/// The container's log that shows the steps, if there is one.
std::string_view timedLogIn(const Bundle& bundle, const Json& report);
/// Where and when the run was, which is all that a query for its series needs.
Report placeInReport(const Json& report);

}  // namespace inquest
