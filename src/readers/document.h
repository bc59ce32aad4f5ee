#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "readers/notes.h"

namespace inquest {

struct NumberedLine {
  std::string_view text;
  uint64_t number = 0;
};

/// A reader of a tool's plain output. That may stand anywhere in a larger text (a terminal's history, a bug report, a
/// job's log), and may be a fragment.
struct TextReader {
  /// Lower-case texts of 8 or more characters. The reader is called if the text holds any, in any case.
  std::vector<std::string_view> signatures;
  /// The lines are clean UTF-8, without line ends. It must ignore those that are not its tool's.
  void (*read)(std::span<const NumberedLine> lines, Notes& notes);
};

/// One value of a JSON or YAML file: the whole of it, or an item of a top-level list or of `items`.
struct JsonDocument {
  const Json& value;
  /// As it was written.
  std::string_view text;
  uint64_t firstLine = 1;
  /// False for the part before some damage.
  bool isWhole = true;

  /// The line on which `needle` first stands at or after the first `anchor`; else the first line.
  uint64_t lineOf(std::string_view needle, std::string_view anchor = {}) const;
};

// Tolerant access: whatever is missing or of another type is null or empty. A path is keys joined by '.'.
const Json& valueAt(const Json& value, std::string_view path);
std::string textAt(const Json& value, std::string_view path);
/// Also from a string of digits.
std::optional<int64_t> integerAt(const Json& value, std::string_view path);
std::span<const Json> itemsAt(const Json& value, std::string_view path);

/// A member whose key may hold dots, as a label's does.
std::string entryAt(const Json& value, std::string_view path, std::string_view key);
std::vector<std::string> textsAt(const Json& value, std::string_view path);

/// A whole text as a time, in any layout that logs use.
LogTime parseTime(std::string_view text);
/// A time that inquest wrote, in UTC.
std::optional<Instant> instantAt(const Json& value, std::string_view path);

}  // namespace inquest
