#include "diagnosis/usage/add_usage.h"

#include "diagnosis/usage/usage_findings.h"

namespace inquest {

void addUsageFindings(Report& report, std::span<const Log* const> logs) {
  const auto found = std::ranges::find_if(logs, [](const Log* log) { return log->usage.has_value(); });
  if (found == logs.end()) return;
  const Usage& usage = (*found)->usage.value();
  report.slowdowns = findSlowdowns(usage);
  const auto stepTime =
      std::ranges::find(usage.series, "step_time", [](const Series& series) { return series.key.metric; });
  if (!report.run.stepSeconds && stepTime != usage.series.end()) report.run.stepSeconds = stepTime->points.back().mean;
  const size_t before = report.advisories.size();
  for (Note& note : adviseOnUsage(usage, report.run.scheduler, report.run.state != RunState::kRunning,
                                  report.run.state != RunState::kSucceeded)) {
    note.at = {(*found)->source, 1};
    report.advisories.push_back(std::move(note));
  }
  if (report.verdict.cause == Cause::kHealthy && report.run.state == RunState::kRunning &&
      (!report.slowdowns.empty() || report.advisories.size() > before))
    report.verdict.title = "Running, with warnings";
}

}  // namespace inquest
