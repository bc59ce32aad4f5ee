#pragma once

#include <string>

#include "base/json.h"
#include "model/usage.h"
#include "report/text_page.h"

namespace inquest {

struct ComparedRun {
  std::string id;
  std::string label;
  /// As the API gives them: command, image, revision, driver_version, params and environment.
  Json facts;
  Usage usage;
};

/// An `inquest.comparison/v1` document: whether the runs are comparable, then their throughput and usage.
Json compareRuns(const ComparedRun& a, const ComparedRun& b);

std::string comparisonAsText(const Json& comparison, TextStyle style);

}  // namespace inquest
