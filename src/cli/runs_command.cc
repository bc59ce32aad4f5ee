#include "cli/command.h"
#include "investigate/run_list.h"
#include "report/comparison.h"
#include "report/runs_report.h"

namespace inquest {
namespace {

Result<RunQuery> queryOfOptions(const RunsOptions& options) {
  RunQuery query = options.query;
  const auto since = timeOfFlag("--since", options.since);
  const auto until = timeOfFlag("--until", options.until);
  if (!since || !until) return tl::unexpected(since ? until.error() : since.error());
  query.since = *since;
  query.until = *until;
  if (!query.state.empty() && !enumNamed<RunState>(query.state))
    return failure(fmt::format("--state: unknown state '{}'; use {}", query.state, allNames<RunState>()));
  if (!query.cause.empty() && !enumNamed<Cause>(query.cause) && !enumNamed<Domain>(query.cause))
    return failure(fmt::format("--cause: unknown cause '{}'; use a domain ({}) or a cause ({})", query.cause,
                               allNames<Domain>(), allNames<Cause>()));
  return query;
}

}  // namespace

Result<Output> runRuns(const CommonOptions& common, const RunsOptions& options) {
  const bool asksServer = !common.settings().server.url.empty();
  return queryOfOptions(options)
      .and_then([&](const RunQuery& query) {
        return (asksServer ? listServersRuns : listOwnRuns)(query, options.limit, common.settings());
      })
      .map([&](const JsonArray& runs) {
        if (common.wantsJson())
          return Output{formatJson(
              JsonObject{{"schema", asksServer ? "inquest.recorded_runs/v1" : "inquest.runs/v1"}, {"runs", runs}})};
        if (!runs.empty()) return Output{(asksServer ? recordedRunsAsText : runsAsText)(runs, common.style)};
        return Output{asksServer ? "No runs that you may see in that time; --since looks further back.\n"
                                 : "No jobs or recorded runs fit; --since looks further back, and `inquest run -- "
                                   "COMMAND` records one.\n"};
      });
}

Result<Output> runCompare(const CommonOptions& common, const std::string& a, const std::string& b) {
  return compareTargets(a, b, common.settings()).map([&](const Json& comparison) {
    return Output{common.wantsJson() ? formatJson(comparison) : comparisonAsText(comparison, common.style)};
  });
}

}  // namespace inquest
