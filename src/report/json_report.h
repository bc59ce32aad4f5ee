#pragma once

#include <vector>

#include "base/json.h"
#include "model/report.h"

namespace inquest {

/// Null for one that is not known.
Json deviceJson(const Device& device);

/// inquest.report/v1, as docs/schema/report.schema.json defines it.
Json stepAsJson(const TriageStep& step);
Json reportAsJson(const Report& report);
/// What a vendor asks for first: where and when it failed, and what was running.
Json runSummaryAsJson(const Report& report);
/// inquest.reports/v1
Json reportsAsJson(const std::vector<Report>& reports, const std::vector<Gap>& gaps);

}  // namespace inquest
