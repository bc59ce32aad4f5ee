#pragma once

#include <span>

#include "model/evidence.h"
#include "model/report.h"

namespace inquest {

/// The slowdowns and advisories that the run's series show, if the evidence has them.
void addUsageFindings(Report& report, std::span<const Log* const> logs);

}  // namespace inquest
