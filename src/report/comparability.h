#pragma once

#include <string>
#include <vector>

#include "report/comparison.h"

namespace inquest {

enum class Likeness : uint8_t { kSame, kDiffers, kUnknown };
constexpr auto namesOf(Likeness /*tag*/) { return std::to_array<std::string_view>({"same", "differs", "unknown"}); }

struct RunAspect {
  std::string_view name;
  std::string_view title;
  Likeness likeness = Likeness::kUnknown;
  /// Empty if it is not known.
  std::string a;
  std::string b;
};

struct Comparability {
  std::vector<RunAspect> aspects;
  /// What decides whether a step of one run is as much work as a step of the other.
  Likeness batchSize = Likeness::kUnknown;
  Likeness deviceCount = Likeness::kUnknown;
};

Comparability comparabilityOf(const ComparedRun& a, const ComparedRun& b);

}  // namespace inquest
