#include "server/run_list.h"

#include "base/text.h"
#include "os/machine.h"
#include "readers/document.h"
#include "server/replies.h"
#include "server/revision.h"

namespace inquest {
namespace {

Result<RunQuery> runQueryOf(const Query& query) {
  const auto text = [&](std::string_view name) { return fieldOf(query, name); };
  const auto after = query.contains("after") ? parseInteger(text("after")) : INT64_MAX;
  RunQuery asked{text("name"),      lowerCased(text("kind")),
                 text("namespace"), text("pod"),
                 text("user"),      text("scheduler"),
                 text("state"),     instantAt(Json(text("since")), ""),
                 after.value_or(0), instantAt(Json(text("until")), ""),
                 text("q"),         text("project"),
                 text("cause"),     text("node"),
                 text("device"),    text("recipe")};
  if (query.contains("since") && !asked.since) return failure("since must be a time such as 2026-03-14T03:00:00Z");
  if (query.contains("until") && !asked.until) return failure("until must be a time such as 2026-03-14T03:00:00Z");
  if (!asked.state.empty() && !enumNamed<RunState>(asked.state))
    return failure("state must be one of " + allNames<RunState>());
  if (!asked.cause.empty() && !enumNamed<Cause>(asked.cause) && !enumNamed<Domain>(asked.cause))
    return failure("cause must be a cause such as gpu_oom, or one of " + allNames<Domain>());
  if (!after) return failure("after must be the next of an earlier page");
  return asked;
}

}  // namespace

JsonObject recordAsJson(Site& site, const RunRecord& run) {
  const auto [nodes, devices] = site.store.countPlaces(run.id);
  return {{"id", run.id},
          {"scheduler", nameOf(run.scheduler)},
          {"cluster", orNull(run.cluster)},
          {"namespace", orNull(run.space)},
          {"kind", run.kind},
          {"name", run.name},
          {"label", run.label.empty() ? run.name : run.label},
          {"project", orNull(run.project)},
          {"recipe", orNull(run.recipe)},
          {"user", orNull(run.user)},
          {"state", nameOf(run.state)},
          {"created", formatRfc3339(run.created)},
          {"start", valueAt(run.summary, "run.start")},
          {"end", valueAt(run.summary, "run.end")},
          {"verdict", verdictOfRecord(run)},
          {"last_step", valueAt(run.summary, "run.last_step")},
          {"slowdowns", integerAt(run.summary, "slowdowns").value_or(0)},
          {"node_count", nodes},
          {"device_count", devices}};
}

HttpReply listRunsFor(Site& site, Access& access, const Caller& caller, const Query& asked) {
  constexpr int64_t kLargestPage = 500;
  constexpr size_t kMostExamined = 5000;
  constexpr size_t kRowsAtOnce = 100;
  constexpr int64_t kNumbersAtOnce = 20'000;
  if (auto refused = refuseOtherParameters(
          asked, {"name", "kind", "namespace", "pod", "user", "scheduler", "state", "since", "until", "q", "project",
                  "cause", "node", "device", "recipe", "after", "limit"}))
    return *refused;
  auto query = runQueryOf(asked);
  const int64_t limit = asked.contains("limit") ? parseInteger(fieldOf(asked, "limit")).value_or(0) : 100;
  if (!query) return refusal(400, query.error().message);
  if (limit < 1 || limit > kLargestPage) return refusal(400, "limit must be from 1 to 500");

  JsonArray runs;
  const auto [lowest, highest] = site.store.rangeOfNumbers();
  query->belowNumber = std::min(query->belowNumber, highest + 1);
  // Some filters have no index. A search of a million runs would then hold up all others, so it goes on in the next
  // page.
  const bool hasFewRuns = !(query->name + query->pod + query->node + query->device).empty();
  const Instant deadline = currentTime() + std::chrono::milliseconds(100);
  const auto mayBeMore = [&] { return query->belowNumber > lowest && highest > 0; };
  for (size_t examined = 0; mayBeMore() && std::ssize(runs) < limit && examined < kMostExamined;) {
    query->leastNumber = hasFewRuns ? 0 : query->belowNumber - kNumbersAtOnce;
    const std::vector<RunRecord> rows = site.store.runs(*query, kRowsAtOnce);
    size_t taken = 0;
    for (; taken < rows.size() && std::ssize(runs) < limit; ++taken) {
      const auto isAllowed = access.mayRead(caller, rows[taken]);
      if (!isAllowed) return refusal(503, isAllowed.error().message);
      if (*isAllowed) runs.emplace_back(recordAsJson(site, rows[taken]));
      query->belowNumber = rows[taken].number;
    }
    examined += taken;
    if (taken < rows.size() || rows.size() == kRowsAtOnce) continue;
    query->belowNumber = query->leastNumber;
    if (currentTime() > deadline) break;
  }
  return jsonReply(JsonObject{{"schema", "inquest.recorded_runs/v1"},
                              {"runs", std::move(runs)},
                              {"next", mayBeMore() ? Json(std::to_string(query->belowNumber)) : Json()}});
}

}  // namespace inquest
