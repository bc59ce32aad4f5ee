#include "node/usage/gauges.h"

#include <charconv>

#include "base/cursor.h"
#include "node/system_tree.h"

namespace inquest {

void addGauges(UsageSample& sample, SeriesKey key, const Gauges& gauges) {
  for (const auto& [metric, value] : gauges) {
    key.metric = metric;
    if (value) {
      sample.readings.emplace_back(key, *value);
    } else {
      sample.absent.push_back({metric, value.error().message});
    }
  }
}

std::optional<double> CounterRate::next(CounterValues values, Instant now) {
  // The kernel counts CPU time in ticks of 10 ms.
  constexpr std::chrono::milliseconds kShortest(50);
  const Duration span = now - time_;
  if (span >= Duration() && span < kShortest) return std::nullopt;
  std::swap(last_, values);
  time_ = now;
  std::optional<double> growth;
  for (const auto& [name, before] : values) {
    const auto after = last_.find(name);
    if (after == last_.end()) continue;
    if (after->second < before) return std::nullopt;
    growth = growth.value_or(0) + after->second - before;
  }
  if (!growth || span < Duration()) return std::nullopt;
  return *growth / std::chrono::duration<double>(span).count();
}

std::optional<double> numberOfLine(std::string_view text, std::string_view start) {
  return parseCount(Cursor(valueOfLine(text, start)).takeWhile(isDigit));
}

std::optional<double> parseCount(std::string_view digits) {
  uint64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return static_cast<double>(number);
}

}  // namespace inquest
