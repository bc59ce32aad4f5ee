#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inquest::nvidia {

/// A line without the "node7: " or "3: " that pdsh or srun puts before it, which tells interleaved outputs apart.
struct LabelledLine {
  std::string_view label;
  /// Trimmed.
  std::string_view text;

  explicit LabelledLine(std::string_view line);
  /// Empty if the label is a task's number.
  std::string node() const;
};

/// What stands between the bars of a table's row, with its padding. The last bar may have been cut off.
std::vector<std::string_view> cellsOf(std::string_view row);
/// With one space for each run of blanks.
std::string singleSpaced(std::string_view text);
/// The whole text as a GPU's or a link's number.
std::optional<int> indexOf(std::string_view text);
/// The first number that follows `word`, with only blanks between.
std::optional<int> numberAfter(std::string_view text, std::string_view word);
/// `canonicalPci`, but only for an address with its domain and function, so that a time of day is none.
std::string fullPci(std::string_view text);

}  // namespace inquest::nvidia
