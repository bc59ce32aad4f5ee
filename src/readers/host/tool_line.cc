#include "readers/host/tool_line.h"

#include "base/cursor.h"

namespace inquest {

ToolLine::ToolLine(std::string_view line) : text(trim(line)) {
  static constexpr CharSet kLabelChars = CharSet::alnumAnd("-.");
  Cursor cursor(text);
  const std::string_view word = cursor.takeWhile([](char c) { return kLabelChars.has(c); });
  if (std::ranges::none_of(word, isDigit) || !cursor.take(':') || !(cursor.skipBlanks() || cursor.atEnd())) return;
  label = word;
  text = cursor.rest();
}

std::pair<std::string_view, std::string_view> ToolLine::keyAndValue() const {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {};
  return {trim(text.substr(0, colon)), trim(text.substr(colon + 1))};
}

std::string nodeOfToolLabel(std::string_view label) { return std::string(parseInteger(label) ? "" : label); }

}  // namespace inquest
