#include "cli/command.h"
#include "investigate/live_targets.h"
#include "os/machine.h"
#include "report/runs_report.h"

namespace inquest {

Result<Output> runRuns(const CommonOptions& common, const RunsOptions& options) {
  const auto since = spanOfFlag("--since", options.since);
  if (!since) return tl::unexpected(since.error());
  const RunFilter filter{options.user, *since, options.limit};
  if (!common.settings().server.url.empty()) {
    return listRecordedRuns(filter, common.settings(), currentTime()).map([&](const JsonArray& runs) {
      if (common.wantsJson())
        return Output{formatJson(JsonObject{{"schema", "inquest.recorded-runs/v1"}, {"runs", runs}})};
      return Output{runs.empty() ? "No runs that you may see in that time; --since looks further back.\n"
                                 : recordedRunsAsText(runs, common.style)};
    });
  }
  return listRuns(filter, common.settings()).map([&](const std::vector<ListedRun>& runs) {
    if (common.wantsJson()) return Output{formatJson(runsAsJson(runs))};
    return Output{runs.empty() ? "No jobs in that time; --since looks further back.\n"
                               : runsAsText(runs, common.style)};
  });
}

}  // namespace inquest
