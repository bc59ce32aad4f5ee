#pragma once

#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/json.h"

namespace inquest {

/// With its quotes. PromQL's strings take JSON's escapes.
inline std::string patternForAny(const std::set<std::string>& values) {
  std::string pattern;
  for (const std::string& value : values) pattern += (pattern.empty() ? "" : "|") + RE2::QuoteMeta(value);
  return packJson(Json(pattern));
}

inline std::string anyOfLabel(std::string_view label, const std::set<std::string>& values) {
  return fmt::format("{}=~{}", label, patternForAny(values));
}

}  // namespace inquest
