#include "base/text.h"

#include <charconv>

namespace inquest {
namespace {

bool isContinuationByte(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

struct Character {
  char32_t code = 0;
  size_t length = 0;  // 0: not valid UTF-8
};

Character decodeUtf8(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const size_t length = 2 + static_cast<size_t>(lead >= 0xe0) + static_cast<size_t>(lead >= 0xf0);
  if (text.size() < length) return {};
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if (!isContinuationByte(c)) return {};
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  if (overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {};
  return {code, length};
}

bool actsOnTerminal(char32_t code) {
  const bool reordersText = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || reordersText;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lowerCased(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), toLower);
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::optional<int64_t> parseInteger(std::string_view text, int base) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::string shortened(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && isContinuationByte(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "…";
}

std::string printable(std::string_view text, bool keepLineFeeds) {
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    const Character next = decodeUtf8(text);
    if (next.code == '\n' || next.code == '\t') {
      clean += next.code == '\n' && keepLineFeeds ? '\n' : ' ';
    } else if (next.length == 0 || actsOnTerminal(next.code)) {
      clean += "\uFFFD";
    } else {
      clean += text.substr(0, next.length);
    }
    text.remove_prefix(std::max<size_t>(next.length, 1));
  }
  return clean;
}

std::string wellFormed(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    const Character next = decodeUtf8(text);
    clean += next.length == 0 || next.code == 0 ? "\uFFFD" : text.substr(0, next.length);
    text.remove_prefix(std::max<size_t>(next.length, 1));
  }
  return clean;
}

std::string shellQuoted(std::string_view word) {
  const auto isPlain = [](char c) { return isWordChar(c) || contains("-./:,@%+=", std::string_view(&c, 1)); };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + "'";
}

std::string withThousands(int64_t number) {
  std::string digits = std::to_string(number);
  const size_t sign = number < 0 ? 1 : 0;
  for (size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(size_t count, std::string_view noun) {
  return withThousands(static_cast<int64_t>(count)) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string asRanges(const std::vector<int>& sorted) {
  constexpr size_t kMostGroups = 6;
  std::string text;
  for (size_t first = 0, groups = 0; first < sorted.size(); ++groups) {
    if (groups == kMostGroups) return text + " and " + std::to_string(sorted.size() - first) + " more";
    size_t last = first;
    while (last + 1 < sorted.size() && sorted[last + 1] - 1 == sorted[last]) ++last;
    text += (first > 0 ? ", " : "") + std::to_string(sorted[first]);
    if (last > first) text += "-" + std::to_string(sorted[last]);
    first = last + 1;
  }
  return text;
}

}  // namespace inquest
