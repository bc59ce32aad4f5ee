#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inquest {

/// A line of a tool's output, which may have run on many nodes at once.
struct ToolLine {
  explicit ToolLine(std::string_view line);

  /// What pdsh, clush or `srun --label` put before it; often empty.
  std::string_view label;
  /// Trimmed.
  std::string_view text;

  /// What stands before and after the first colon, trimmed.
  std::pair<std::string_view, std::string_view> keyAndValue() const;
};

/// Empty for a task's number.
std::string nodeOfToolLabel(std::string_view label);

}  // namespace inquest
