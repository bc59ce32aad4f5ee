#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace inquest {

/// `name{label="text"} 1.5`, of Prometheus' text format. It points into the line, and escapes stay as they are.
struct PrometheusLine {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> labels;
  double value = 0;

  /// The first of these that is not empty.
  std::string_view label(std::initializer_list<std::string_view> names) const;
};

/// Nothing for a comment, or a series without labels.
std::optional<PrometheusLine> parsePrometheusLine(std::string_view line);

}  // namespace inquest
