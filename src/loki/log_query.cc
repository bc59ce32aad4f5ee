#include "loki/log_query.h"

#include <set>

#include <fmt/format.h>

#include "readers/document.h"

namespace inquest {
namespace {

int64_t nanosecondsOf(Instant time) { return std::chrono::nanoseconds(time.time_since_epoch()).count(); }

/// Fluent Bit and Vector wrap a line in JSON.
std::string unwrapped(std::string line) {
  const Json record = line.starts_with('{') ? parseJson(line) : Json();
  const bool isShippers = !valueAt(record, "kubernetes").is_null() || !valueAt(record, "stream").is_null();
  for (const std::string_view key : {"log", "message", "MESSAGE"}) {
    if (valueAt(record, key).is_string() && (isShippers || key == "MESSAGE")) line = textAt(record, key);
  }
  while (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace

std::string fillLogQuery(std::string query, const std::map<std::string, std::string>& values) {
  for (const auto& [name, value] : values) {
    const std::string mark = fmt::format("{{{}}}", name);
    const std::string quoted = packJson(Json(value));
    for (size_t at = 0; (at = query.find(mark, at)) != std::string::npos; at += quoted.size() - 2)
      query.replace(at, mark.size(), quoted.substr(1, quoted.size() - 2));
  }
  return query;
}

Result<std::string> fetchLogLines(const ServiceClient& loki, const std::string& query, Instant from, Instant to,
                                  std::string_view label) {
  // Loki's own default limit for one answer.
  constexpr size_t kPageLines = 5000;
  constexpr int kMostLogPages = 4;
  // Newest first, as they come.
  std::vector<std::pair<int64_t, std::string>> lines;
  int64_t end = nanosecondsOf(to);
  for (int pages = 0; pages < kMostLogPages; ++pages) {
    const Query asked{{"query", query},
                      {"start", std::to_string(nanosecondsOf(from))},
                      {"end", std::to_string(end)},
                      {"limit", std::to_string(kPageLines)},
                      {"direction", "backward"}};
    const auto answer = loki.json({.url = "/loki/api/v1/query_range" + formatQuery(asked)});
    if (!answer) return tl::unexpected(answer.error());
    const size_t before = lines.size();
    for (const Json& stream : itemsAt(*answer, "data.result")) {
      for (const Json& entry : itemsAt(stream, "values")) {
        const auto pair = itemsAt(entry, "");
        if (pair.size() < 2) continue;
        lines.emplace_back(integerAt(pair[0], "").value_or(0), unwrapped(textAt(pair[1], "")));
        end = std::min(end, lines.back().first);
      }
    }
    if (lines.size() - before < kPageLines) break;
  }
  std::ranges::reverse(lines);
  std::ranges::stable_sort(lines, {}, &std::pair<int64_t, std::string>::first);
  std::string text;
  for (const auto& [time, line] : lines)
    text += fmt::format("{} {}{}\n", formatRfc3339(Instant(Duration(time / 1000))), label, line);
  return text;
}

}  // namespace inquest
