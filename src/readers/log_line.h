#pragma once

#include <cstdint>
#include <span>

#include "readers/line_prefix.h"
#include "rules/rule_set.h"

namespace inquest {

/// Starts each line of a diagnosis that `inquest run` prints into a file.
constexpr std::string_view kOwnLineMark = "inquest> ";

/// A line as the sequential readers get it. It is valid only during the call.
struct LogLine : PrefixedLine {
  uint64_t number = 0;
  std::span<const RuleMatch> matches;
  bool isProgress = false;
  /// In a launcher's list of failures, other than the first.
  bool secondary = false;
};

}  // namespace inquest
