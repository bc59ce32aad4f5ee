#include "investigate/watch.h"

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/kubernetes/watch_memory.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "report/phrases.h"

namespace inquest {
namespace {

/// By a key that leaves out the figures, which change at every look.
std::map<std::string, std::string> newsOf(const Investigation& found) {
  std::map<std::string, std::string> lines;
  for (const Report& report : found.reports) {
    const Verdict& verdict = report.verdict;
    const std::string& id = report.run.id;
    const std::string place = describePlace(verdict);
    lines[fmt::format("{} {} {} {}", id, nameOf(report.run.state), verdict.rule, place)] =
        fmt::format("{} is {}: {}{}{}", id, nameOf(report.run.state), verdict.title, place.empty() ? "" : ", ", place);
    for (const Note& note : report.advisories) {
      std::string key = note.text;
      if (!contains(key, "restarted")) std::erase_if(key, isDigit);
      lines[fmt::format("{} ~{}", id, key)] = fmt::format("{}: {}", note.text, note.why);
    }
  }
  return lines;
}

}  // namespace

Result<Investigation> watchRun(Request request, Duration interval) {
  const auto stop = catchStopSignals();
  if (!stop) return tl::unexpected(stop.error());
  WatchMemory memory;
  request.memory = &memory;
  ReadProgress progress;
  auto last = investigate(request, progress);
  if (!last) return last;
  std::map<std::string, std::string> said;
  std::string problem;
  std::optional<int64_t> step;
  Duration longestPause{};
  for (const Duration usualPatience = request.settings.stallAfter;;) {
    auto news = newsOf(*last);
    for (const auto& [key, line] : news) {
      if (!said.contains(key)) say(fmt::format("{}  {}", formatClock(currentTime()), line));
    }
    said = std::move(news);
    if (const auto reached = last->reports.front().run.lastStep; reached != step || !memory.quietSince) {
      if (step && memory.quietSince) longestPause = std::max(longestPause, currentTime() - *memory.quietSince);
      request.settings.stallAfter = std::max(
          usualPatience, last->reports.front().run.scheduler == Scheduler::kSlurm ? 3 * longestPause : Duration());
      memory.quietSince = currentTime();
      step = reached;
    }
    if (last->hasEnded || waitForStop(*stop, interval)) return last;
    auto next = investigate(request, progress);
    if (!next && next.error().message != problem) say("still watching, though " + next.error().message);
    problem = next ? "" : next.error().message;
    if (next) last = std::move(next);
  }
}

}  // namespace inquest
