#include "loki/log_query.h"

#include <fmt/format.h>

#include "base/text.h"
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

/// Its time in nanoseconds, and its text.
using LokiLine = std::pair<int64_t, std::string>;

std::vector<LokiLine> linesInAnswer(const Json& answer) {
  std::vector<LokiLine> lines;
  for (const Json& stream : itemsAt(answer, "data.result")) {
    for (const Json& entry : itemsAt(stream, "values")) {
      if (const auto pair = itemsAt(entry, ""); pair.size() >= 2)
        lines.emplace_back(integerAt(pair[0], "").value_or(0), unwrapped(textAt(pair[1], "")));
    }
  }
  return lines;
}

/// From "max entries limit per query exceeded, limit > max_entries_limit (5000 > 1000)". 0 for any other refusal.
int64_t limitInRefusal(std::string_view message) {
  if (!contains(message, "max entries limit")) return 0;
  message.remove_prefix(message.rfind('>') + 1);
  return parseInteger(trim(message.substr(0, message.find(')')))).value_or(0);
}

/// Newest first within each stream, as they come.
Result<std::vector<LokiLine>> fetchLastLines(const ServiceClient& loki, Query asked, int64_t end, size_t wanted) {
  constexpr int kMostRequests = 40;
  // Loki's own default limit for one answer.
  int64_t limit = 5000;
  std::vector<LokiLine> lines;
  for (int requests = 0; requests < kMostRequests && lines.size() < wanted; ++requests) {
    asked["end"] = std::to_string(end);
    asked["limit"] = std::to_string(limit);
    const auto answer = loki.json({.url = "/loki/api/v1/query_range" + formatQuery(asked)});
    if (!answer) {
      const int64_t allowed = limitInRefusal(answer.error().message);
      if (allowed <= 0 || allowed >= limit) return tl::unexpected(answer.error());
      limit = allowed;
      continue;
    }
    std::vector<LokiLine> page = linesInAnswer(*answer);
    const bool isLast = std::ssize(page) < limit;
    if (!isLast) {
      // The end is exclusive, and a page may stop among the lines of one moment, so the next one takes all of those.
      const int64_t oldest = std::ranges::min_element(page, {}, &LokiLine::first)->first;
      const auto isOldest = [&](const LokiLine& line) { return line.first == oldest; };
      const bool isOneMoment = std::ranges::all_of(page, isOldest);
      if (!isOneMoment) std::erase_if(page, isOldest);
      end = isOneMoment ? oldest : oldest + 1;
    }
    std::ranges::move(page, std::back_inserter(lines));
    if (isLast) break;
  }
  return lines;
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
  constexpr size_t kMostLines = 20'000;
  auto lines = fetchLastLines(
      loki, {{"query", query}, {"start", std::to_string(nanosecondsOf(from))}, {"direction", "backward"}},
      nanosecondsOf(to), kMostLines);
  if (!lines) return tl::unexpected(lines.error());
  std::ranges::reverse(*lines);
  std::ranges::stable_sort(*lines, {}, &LokiLine::first);
  std::string text;
  for (const auto& [time, line] : std::span(*lines).last(std::min(lines->size(), kMostLines)))
    text += fmt::format("{} {}{}\n", formatRfc3339(Instant(Duration(time / 1000))), label, line);
  return text;
}

}  // namespace inquest
