#include "redact/secret_spans.h"

#include <re2/re2.h>

namespace inquest {
namespace {

// A line can be a whole document, so looking back for its start has a limit.
constexpr size_t kSecretLookBack = 400;

std::optional<std::string_view> lineBeforeSecret(std::string_view text, size_t index) {
  const size_t floor = index - std::min(index, kSecretLookBack);
  const std::string_view before = text.substr(floor, index - floor);
  const size_t feed = before.rfind('\n');
  if (feed == std::string_view::npos && floor > 0) return std::nullopt;
  return before.substr(feed + 1);
}

}  // namespace

std::optional<QuoteMark> SecretSpans::quoteAt(size_t index) const {
  size_t escapes = 0;
  while (escapes < 7 && at(index + escapes) == '\\') ++escapes;
  const char mark = at(index + escapes);
  if (mark != '"' && mark != '\'') return std::nullopt;
  return QuoteMark{mark, escapes};
}

bool SecretSpans::isDelimiter(size_t index, QuoteMark quote) const {
  if (at(index) != quote.mark) return false;
  size_t escapes = 0;
  while (at(index - escapes - 1) == '\\') ++escapes;
  return escapes % (2 * quote.size()) == quote.escapes;
}

size_t SecretSpans::stringEnd(size_t begin, QuoteMark quote, bool folds) const {
  for (size_t index = begin; index < text_.size(); ++index) {
    if (isAnyAt(index, "\r\n") && !(folds && at(skip(index, "\r\n")) == ' ')) return index;
    if (isDelimiter(index, quote)) {
      if (quote.mark != '\'' || at(index + 1) != '\'') return std::max(begin, index - quote.escapes);
      ++index;  // YAML doubles a single quote.
    } else if (at(index) == '"') {
      size_t escapes = 0;
      while (index - escapes > begin && at(index - escapes - 1) == '\\') ++escapes;
      const bool couldBeOuter = quote.mark == '\'' || escapes < quote.escapes;
      if (couldBeOuter && isAnyAt(index + 1, ",:]}\r\n")) return index - escapes;
    }
  }
  return text_.size();
}

bool SecretSpans::isInYamlFlow(size_t index) const {
  static const RE2 flow(R"(^[ -]*(?:(?:[\w./-]+: +|- )[\[{]|\{)(?:[^"']|"(?:[^"\\]|\\.)*"|'[^']*')*$)");
  const auto before = lineBeforeSecret(text_, index);
  return before && RE2::PartialMatch(*before, flow) &&
         std::ranges::count(*before, '[') + std::ranges::count(*before, '{') >
             std::ranges::count(*before, ']') + std::ranges::count(*before, '}');
}

std::optional<size_t> SecretSpans::yamlColumn(size_t index) const {
  size_t start = index;
  while (at(start - 1) == ' ' || (at(start - 1) == '-' && at(start) == ' ')) --start;
  return at(start - 1) == '\n' ? std::optional(index - start) : std::nullopt;
}

size_t SecretSpans::yamlBlockEnd(size_t index, size_t column) const {
  size_t end = until(index, "\r\n");
  for (size_t line = nextLine(end); line < text_.size(); line = nextLine(line)) {
    const size_t first = skip(line, " ");
    if (isAnyAt(first, "\r\n")) continue;
    if (first - line <= column) break;
    end = until(first, "\r\n");
  }
  return end;
}

void SecretSpans::hide(size_t begin, size_t end, std::string_view replacement) {
  while (begin < end) {
    const size_t stop = begin + std::min(part(begin, end).find_first_of("\r\n"), end - begin);
    if (stop > begin && !isOneOf(part(begin, stop), {"[redacted]", "(redacted)"})) {
      spans_.push_back({begin, stop, std::string(replacement)});
    }
    if (stop == end) break;
    begin = skip(stop, " \t\r\n");
  }
}

void SecretSpans::hideInWord(size_t begin, size_t end) {
  static const RE2 startsScalar(R"(^[ -]*(?:[\w./-]+: +)?$)");
  const auto before = lineBeforeSecret(text_, begin);
  const bool isWhole = at(begin - 1) == ' ' && isAnyAt(end, ",]}");
  const bool breaksYaml = before && ((RE2::PartialMatch(*before, startsScalar) && !isAnyAt(end, "\r\n")) ||
                                     (isInYamlFlow(begin) && !isWhole));
  hide(begin, end, breaksYaml ? "(redacted)" : "[redacted]");
}

void SecretSpans::hideYamlValue(size_t begin, size_t column) {
  const size_t lineEnd = until(begin, "\r\n");
  const size_t end = yamlBlockEnd(begin, column);
  if (const auto quote = quoteAt(begin)) {
    size_t close = begin + quote->size();
    while (close < end && !(isDelimiter(close, *quote) && !hasAt(close, "''"))) close += hasAt(close, "''") ? 2U : 1U;
    hide(begin + quote->size(), close < end ? close - quote->escapes : end);
  } else if (isAnyAt(begin, "|>") && skip(begin + 1, "+-0123456789 ") == lineEnd) {
    hide(skip(lineEnd, " \r\n"), end);
  } else {
    hide(begin, end, end == lineEnd ? "[redacted]" : "(redacted)");
  }
}

std::string SecretSpans::redacted() {
  std::ranges::stable_sort(
      spans_, [](const Span& a, const Span& b) { return std::pair(a.begin, b.end) < std::pair(b.begin, a.end); });
  std::string out;
  out.reserve(text_.size());
  size_t done = 0;
  for (const Span& span : spans_) {
    if (span.begin >= done) out.append(part(done, span.begin)).append(span.replacement);
    done = std::max(done, span.end);
  }
  out.append(text_.substr(done));
  return out;
}

}  // namespace inquest
