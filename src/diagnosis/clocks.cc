#include "diagnosis/clocks.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

using Basis = LogTime::Basis;

Clocks::Clocks(const ClockSettings& settings, std::span<const Log* const> logs)
    : now_(settings.now), zone_(settings.given.value_or(settings.local)) {
  if (!settings.given) whyThisZone_ = "the local one (--timezone sets another)";
  for (const Log* log : logs) {
    if (log->datedTime.known()) datedTime_ = log->datedTime;
    if (!settings.given && log->zonedTime.known()) {
      zone_ = TimeZone::fixed(log->zonedTime.offsetMinutes);
      whyThisZone_ = "as in " + log->source;
    }
  }
}

Instant Clocks::withYear(Instant face, const Log& log) {
  using std::chrono::days;
  using std::chrono::year_month_day;
  const LogTime& dated = log.datedTime.known() ? log.datedTime : datedTime_;
  // The year that puts it nearest to a dated line; with none, the last time that this date came round.
  const Instant latest = dated.known() ? dated.face + days(183) : now_ + days(1);
  const auto day = std::chrono::floor<days>(face);
  const year_month_day date(day);
  for (auto year = year_month_day(std::chrono::floor<days>(latest)).year();; --year) {
    const year_month_day candidate = year / date.month() / date.day();
    const Instant placed = std::chrono::sys_days(candidate) + (face - day);
    if (!candidate.ok() || placed > latest) continue;
    if (!dated.known()) assumptions_.insert("Times without a year are within the last twelve months");
    return placed;
  }
}

std::optional<Instant> Clocks::place(const LogTime& time, const Log& log) {
  if (!time.known()) return std::nullopt;
  if (time.basis == Basis::kUtc || time.basis == Basis::kOffset)
    return time.face - std::chrono::minutes(time.offsetMinutes);
  if (!whyThisZone_.empty())
    assumptions_.insert(fmt::format("Times without a zone are in {}, {}", zone_.name, whyThisZone_));
  return zone_.instantOf(time.basis == Basis::kLocal ? time.face : withYear(time.face, log));
}

std::optional<Instant> Clocks::place(const Observation& seen, const Log& log) {
  if (seen.time.known() || !seen.sinceBoot) return place(seen.time, log);
  for (const Observation& anchor : log.ofNode) {
    if (anchor.rule->kind != Kind::kPlacement || anchor.boot != seen.boot || !anchor.sinceBoot) continue;
    if (const auto epoch = parseInteger(fieldOf(anchor.fields, "epoch_seconds"));
        epoch >= 0 && epoch < (int64_t{1} << 34U)) {
      assumptions_.insert(
          fmt::format("Seconds since boot in {} are placed by the clock on its line {}", log.source, anchor.line));
      return Instant(std::chrono::seconds(*epoch)) + (*seen.sinceBoot - *anchor.sinceBoot);
    }
  }
  return std::nullopt;
}

}  // namespace inquest
