#include "readers/nvidia/tool_text.h"

#include "base/cursor.h"
#include "base/words.h"
#include "model/device.h"

namespace inquest::nvidia {

LabelledLine::LabelledLine(std::string_view line) : text(trim(line)) {
  static constexpr CharSet kHostCharacters = CharSet::alnumAnd("-._");
  Cursor cursor(text);
  const std::string_view word = cursor.takeWhile([](char c) { return kHostCharacters.has(c); });
  // The digit tells a host from "INFO:" or "NVML:".
  if (!cursor.take(':') || !(cursor.atEnd() || isBlank(cursor.peek())) || std::ranges::none_of(word, isDigit)) return;
  label = word;
  text = trim(cursor.rest());
}

std::string LabelledLine::node() const {
  const bool isHost = !label.empty() && isAlpha(label.front()) && !label.starts_with("rank");
  return std::string(isHost ? label : std::string_view());
}

std::vector<std::string_view> cellsOf(std::string_view row) {
  const size_t bar = row.find('|');
  if (bar == std::string_view::npos) return {};
  auto cells = split(row.substr(bar + 1), '|');
  if (!cells.empty() && trim(cells.back()).empty()) cells.pop_back();
  return cells;
}

std::string singleSpaced(std::string_view text) {
  std::string spaced;
  for (const std::string_view word : wordsOf(text)) spaced.append(spaced.empty() ? "" : " ").append(word);
  return spaced;
}

std::optional<int> indexOf(std::string_view text) {
  Cursor cursor(text);
  int number = 0;
  return cursor.takeNumber(number, 1, 4) && cursor.atEnd() ? std::optional(number) : std::nullopt;
}

std::optional<int> numberAfter(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    Cursor cursor(text.substr(at + word.size()));
    cursor.skipBlanks();
    if (const auto number = indexOf(cursor.takeWhile(isDigit))) return number;
  }
  return std::nullopt;
}

std::string fullPci(std::string_view text) {
  const bool fits = text.size() >= 12 && text.size() <= 16 && text[text.size() - 2] == '.' &&
                    text[text.size() - 5] == ':' && text[text.size() - 8] == ':';
  return fits ? canonicalPci(text) : std::string();
}

}  // namespace inquest::nvidia
