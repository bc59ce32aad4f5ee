#include "record/run_ending.h"

#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "health/job_share.h"
#include "health/node_checker.h"
#include "investigate/recording/recorded_run.h"
#include "investigate/rendering.h"
#include "investigate/site_rules.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "os/terminal.h"
#include "readers/log_line.h"
#include "report/text_report.h"
#include "store/recording/local_runs.h"

namespace inquest {

RunEnding::RunEnding(const Settings& settings, const std::string& runId, const std::string& partFolder)
    : settings_(settings), runId_(runId), partFolder_(partFolder), start_(currentTime()) {
  for (const Part& part : LocalRuns(settings.stateDir).load(runId, start_).parts) {
    if (part.folder == partFolder) std::tie(attempt_, start_) = std::pair(part.attempt, part.start);
  }
}

bool RunEnding::claim(std::string_view duty) const {
  return LocalRuns(settings_.stateDir).claim(runId_, fmt::format("{}-{}", duty, attempt_));
}

bool RunEnding::isClaimed(std::string_view duty) const {
  return LocalRuns(settings_.stateDir).isClaimed(runId_, fmt::format("{}-{}", duty, attempt_));
}

void RunEnding::release(std::string_view duty) const {
  LocalRuns(settings_.stateDir).release(runId_, fmt::format("{}-{}", duty, attempt_));
}

std::optional<Instant> RunEnding::lastSignOfPeers() const {
  std::optional<Instant> last;
  for (const Part& part : LocalRuns(settings_.stateDir).load(runId_, currentTime()).ofAttempt(attempt_).parts) {
    if (part.folder == partFolder_ || part.writer == PartWriterKind::kAgent) continue;
    const std::vector<OutputSegment> segments = segmentsIn(part.folder);
    last = std::max({last, std::optional(part.start), instantAt(part.last("progress"), "time"),
                     segments.empty() ? std::nullopt : modificationTime(segments.back().stem + ".log")});
  }
  return last;
}

void RunEnding::saveCheck(PartWriter& writer) const {
  if (!claim("checked-" + settings_.node)) return;
  const NodeChecker checker(settings_, loadSiteRules(settings_.rules).value_or(std::vector<RuleFile>()));
  const NodeFiles look = checker.collect({.isQuick = true});
  for (const CollectedFile& file :
       shareOf(look, kernelFaultsOf(checker.grade(look)), {{"start", formatRfc3339(start_)}}).files)
    writer.addEvidence(file.source, file.text);
}

void RunEnding::waitForPeers(Duration patience) const {
  const Instant deadline = currentTime() + patience;
  while (currentTime() < deadline &&
         LocalRuns(settings_.stateDir).load(runId_, currentTime()).ofAttempt(attempt_).isLive())
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void RunEnding::printDiagnosis(bool hasFailed) const {
  constexpr size_t kNarrowest = 60;
  constexpr size_t kWidest = 160;
  Request request{.settings = settings_};
  // The job's end must not wait for them.
  request.settings.prometheus = request.settings.loki = {};
  const auto investigator = Investigator::make(request);
  const Recording recording = LocalRuns(settings_.stateDir).load(runId_, currentTime());
  if (!investigator) say("no diagnosis: " + investigator.error().message);
  if (!investigator || recording.parts.empty()) return;
  const Report report =
      soleReportOf(judgeRecording(**investigator, recording, std::min(attempt_, recording.lastAttempt())));
  if (!hasFailed && report.verdict.cause == Cause::kHealthy && report.slowdowns.empty() && report.advisories.empty())
    return;
  const TextStyle style{std::clamp(terminalWidth(STDERR_FILENO).value_or(TextStyle().width), kNarrowest, kWidest),
                        wantsColour(STDERR_FILENO)};
  // The mark keeps a later diagnosis of the job's output from reading this as the job's own words.
  const std::string_view mark = terminalWidth(STDERR_FILENO) ? "" : kOwnLineMark;
  const std::string page = "\n" + reportAsText(report, style);
  std::string marked;
  for (const std::string_view line : split(page, '\n'))
    marked.append(line.empty() ? trim(mark) : mark).append(line).append("\n");
  Descriptor(dup(STDERR_FILENO)).writeAll(marked);
}

}  // namespace inquest
