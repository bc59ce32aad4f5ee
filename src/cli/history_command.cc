#include <fmt/format.h>

#include "cli/command.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "report/history_report.h"
#include "store/history.h"

namespace inquest {
namespace {

/// A date and time, a time of day when it last came round, or a span ago.
Result<Instant> instantOfFlag(const std::string& text, Instant now) {
  using std::chrono::days;
  if (const auto ago = parseSpan(text.empty() ? "0" : text)) return now - *ago;
  const TimeZone zone = localTimeZone();
  const auto parse = [&](const std::string& whole) -> std::optional<Instant> {
    const LogTime time = parseTime(std::ranges::count(whole, ':') == 1 ? whole + ":00" : whole);
    if (!time.known() || time.basis == LogTime::Basis::kLocalWithoutYear) return std::nullopt;
    return time.basis == LogTime::Basis::kLocal ? zone.instantOf(time.face)
                                                : time.face - std::chrono::minutes(time.offsetMinutes);
  };
  if (const auto time = parse(text)) return *time;
  for (const int back : {-1, 0, 1, 2}) {
    if (const auto time = parse(formatDate(now - days(back)) + "T" + text); time && *time <= now) return *time;
  }
  return failure(fmt::format("--at: '{}' is not a time such as 03:02, 2026-03-14T03:02:00Z or 2h", text));
}

}  // namespace

Result<Output> runHistory(const CommonOptions& common, const std::string& at) {
  const auto time = instantOfFlag(at, currentTime());
  if (!time) return tl::unexpected(time.error());
  const NodeStore store(common.settings(), common.settings().node);
  if (!modificationTime(store.pathOf("history.jsonl")) && !modificationTime(store.pathOf("history.jsonl.1")))
    return failure(fmt::format(
        "there is no history in {} that this user can read; `inquest agent` writes it from its first check on, as root",
        store.pathOf("")));
  const History history = HistoryFile(store, common.settings().agent).read(*time - std::chrono::days(1), *time);
  return Output{common.wantsJson() ? formatJson(historyAsJson(history, store.node(), *time))
                                   : historyAsText(history, store.node(), *time, common.style)};
}

}  // namespace inquest
