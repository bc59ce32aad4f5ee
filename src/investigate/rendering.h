#pragma once

#include "investigate/investigate.h"

namespace inquest {

/// The only report, with the gaps that belong to no single run.
Report soleReportOf(const Investigation& found);
Json investigationAsJson(const Investigation& found);
/// Adds to the investigation's bundle the reports that people read.
Bundle& completeBundle(Investigation& found);

}  // namespace inquest
