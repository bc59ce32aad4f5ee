#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inquest {

// ASCII only, and so independent of the locale.
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool isAlpha(char c) { return isUpper(c) || isLower(c); }
constexpr bool isAlnum(char c) { return isAlpha(c) || isDigit(c); }
constexpr bool isWordChar(char c) { return isAlnum(c) || c == '_'; }
constexpr bool isBlank(char c) { return c == ' ' || c == '\t'; }
constexpr char toLower(char c) { return isUpper(c) ? static_cast<char>(c + ('a' - 'A')) : c; }

/// A class of characters, tested by one look-up.
class CharSet {
 public:
  /// Letters, digits and `others`.
  static constexpr CharSet alnumAnd(std::string_view others) {
    CharSet set;
    for (size_t c = 0; c < set.members_.size(); ++c) set.members_.at(c) = isAlnum(static_cast<char>(c));
    for (const char c : others) set.members_.at(static_cast<uint8_t>(c)) = true;
    return set;
  }
  constexpr bool has(char c) const { return members_.at(static_cast<uint8_t>(c)); }

 private:
  std::array<bool, 256> members_{};
};

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}
inline bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}
inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}
[[gnu::always_inline]] constexpr bool equalsIgnoringCase(std::string_view text, std::string_view lowerCase) {
  if (text.size() != lowerCase.size()) return false;
  for (size_t index = 0; index < text.size(); ++index) {
    if (toLower(text[index]) != lowerCase[index]) return false;
  }
  return true;
}

std::string_view trim(std::string_view text);
std::string lowerCased(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view baseName(std::string_view path);

/// The whole text as a number, or nothing.
std::optional<int64_t> parseInteger(std::string_view text, int base = 10);

/// At most `limit` bytes, cut between characters, with an ellipsis if anything is lost.
std::string shortened(std::string_view text, size_t limit);

/// Valid UTF-8 with no character that a terminal would act on. Keeps line feeds only if asked.
std::string printable(std::string_view text, bool keepLineFeeds = false);

/// Valid UTF-8 with no NUL, and otherwise as it was.
std::string wellFormed(std::string_view text);

/// One word for a POSIX shell.
std::string shellQuoted(std::string_view word);

/// 15800 as "15,800".
std::string withThousands(int64_t number);
/// "1 rank", "63 ranks".
std::string counted(size_t count, std::string_view noun);
/// Sorted numbers as "0-3, 7", cut short after a few groups.
std::string asRanges(const std::vector<int>& sorted);

}  // namespace inquest
