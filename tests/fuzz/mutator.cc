#include "fuzz/mutator.h"

#include <array>
#include <random>
#include <span>

#include "base/text.h"

namespace inquest::fuzz {
namespace {

// clang-format off
constexpr auto kExtremeNumbers = std::to_array<std::string_view>({
    "0", "1", "2", "-1", "255", "65536", "999999999", "2147483647", "2147483648", "-2147483648", "4294967295",
    "9999999999", "999999999999", "999999999999999999", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "1e18", "1e38", "-1e38", "1e308", "1e-308", "0.0", "nan", "inf"});
constexpr auto kExtremeTimes = std::to_array<std::string_view>({
    "0000-01-01", "0001-01-01", "1969-12-31", "1970-01-01", "2024-02-29", "2026-03-13", "2026-03-15", "2999-12-31",
    "9999-12-31"});
constexpr auto kOddValues = std::to_array<std::string_view>({
    R"("")", "null", "[]", "{}", "true", "false", "[[]]", "[{}]", "[null]", R"([""])", R"("\u0000")", R"("\n")", "7"});
// clang-format on

class TokenChanger {
 public:
  TokenChanger(std::string_view text, unsigned seed) : text_(text), random_(seed) {}

  std::string change() {
    switch (below(12)) {
      case 0: return replaced(dateAtRandom(), anyOf(kExtremeTimes));
      case 1: return replaced(runAtRandom(isWordChar), runAtRandom(isWordChar));
      case 2: return replaced(runAtRandom(isWordChar), "");
      case 3: return replaced(valueAtRandom(), valueAtRandom());
      case 4:
      case 5: return replaced(valueAtRandom(), anyOf(kOddValues));
      case 6: return replaced(lineAtRandom(), "");
      case 7: return replaced(lineAtRandom().substr(0, 0), lineAtRandom());
      case 8: return cutLine();
      default: return replaced(runAtRandom(isDigit), anyOf(kExtremeNumbers));
    }
  }

 private:
  size_t below(size_t count) { return random_() % count; }
  std::string_view anyOf(std::span<const std::string_view> choices) { return choices[below(choices.size())]; }

  std::string replaced(std::string_view part, std::string_view with) const {
    return std::string(text_).replace(static_cast<size_t>(part.data() - text_.data()), part.size(), with);
  }

  /// From a place at which `starts` holds; with none, the text's end.
  template <typename Predicate>
  std::string_view restAtRandom(Predicate starts) {
    const size_t first = random_();
    for (size_t step = 0; step < text_.size(); ++step) {
      if (const size_t at = (first + step) % text_.size(); starts(at)) return text_.substr(at);
    }
    return text_.substr(text_.size());
  }

  std::string_view runAtRandom(bool (*accepts)(char)) {
    const std::string_view rest =
        restAtRandom([&](size_t at) { return accepts(text_[at]) && (at == 0 || !accepts(text_[at - 1])); });
    return {rest.begin(), std::ranges::find_if_not(rest, accepts)};
  }

  std::string_view dateAtRandom() {
    constexpr size_t kLength = kExtremeTimes.front().size();
    const auto starts = [&](size_t at) {
      return at + kLength < text_.size() && isDigit(text_[at]) && text_[at + 4] == '-' && text_[at + 7] == '-';
    };
    return restAtRandom(starts).substr(0, kLength);
  }

  std::string_view lineAtRandom() {
    const std::string_view rest = restAtRandom([&](size_t at) { return at == 0 || text_[at - 1] == '\n'; });
    return rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
  }

  /// What follows ": " or '=', with all that is inside its brackets.
  std::string_view valueAtRandom() {
    const std::string_view rest = restAtRandom(
        [&](size_t at) { return at >= 2 && (text_[at - 1] == '=' || (text_[at - 2] == ':' && text_[at - 1] == ' ')); });
    size_t length = 0;
    for (int depth = 0; length < rest.size(); ++length) {
      const char c = rest[length];
      if (depth == 0 && (c == ',' || c == '\n' || c == '}' || c == ']')) break;
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') --depth;
    }
    return rest.substr(0, length);
  }

  std::string cutLine() {
    std::string_view line = lineAtRandom();
    if (line.ends_with('\n')) line.remove_suffix(1);
    return replaced(line.substr(below(line.size() + 1)), "");
  }

  std::string_view text_;
  std::minstd_rand random_;
};

}  // namespace

std::string withChangedToken(std::string_view text, unsigned seed) { return TokenChanger(text, seed).change(); }

}  // namespace inquest::fuzz
