#pragma once

#include "server/site.h"

namespace inquest {

/// Adds made-up incidents and journal entries to the sample runs, which must have been judged. None is ever due.
void addSampleIncidents(Site& site);

}  // namespace inquest
