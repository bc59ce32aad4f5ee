#include "readers/prometheus_line.h"

#include <charconv>

#include "base/cursor.h"

namespace inquest {

std::string_view PrometheusLine::label(std::initializer_list<std::string_view> names) const {
  for (const std::string_view wanted : names) {
    for (const auto& [key, text] : labels) {
      if (key == wanted && !text.empty()) return text;
    }
  }
  return {};
}

std::optional<PrometheusLine> parsePrometheusLine(std::string_view line) {
  Cursor cursor(line);
  PrometheusLine series{cursor.takeWhile(isWordChar)};
  if (!cursor.take('{')) return std::nullopt;
  while (!cursor.take('}')) {
    const std::string_view key = cursor.takeWhile(isWordChar);
    if (!cursor.take("=\"")) return std::nullopt;
    bool escaped = false;
    series.labels.emplace_back(key, cursor.takeWhile([&](char c) {
      const bool ends = c == '"' && !escaped;
      escaped = c == '\\' && !escaped;
      return !ends;
    }));
    if (!cursor.take('"')) return std::nullopt;
    cursor.take(',');
    cursor.skipBlanks();
  }
  cursor.skipBlanks();
  const std::string_view text = cursor.rest();
  if (std::from_chars(text.data(), text.data() + text.size(), series.value).ec != std::errc()) return std::nullopt;
  return series;
}

}  // namespace inquest
