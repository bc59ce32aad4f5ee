#include "investigate/run_list.h"

#include "base/text.h"
#include "investigate/live_targets.h"
#include "investigate/recording/recorded_run.h"
#include "investigate/recording/run_details.h"
#include "investigate/recording/run_document.h"
#include "investigate/rendering.h"
#include "investigate/server_access.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "report/comparison.h"
#include "report/json_report.h"
#include "slurm/slurm_client.h"
#include "store/recording/local_runs.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

JsonObject ownRowOf(const Json& document, const Json& report) {
  const Json whole = detailsOf(document, report, {});
  JsonObject row = report.at("run").as_object();
  row["name"] = valueAt(whole, "run.label");
  row["scheduler_state"] = nullptr;
  for (const std::string_view name : {"project", "recipe", "slowdowns", "verdict"})
    row[name] = whole.at("run").at(name);
  std::set<std::string> nodes;
  std::set<std::string> devices;
  for (const Json& place : itemsAt(report, "allocation")) nodes.insert(textAt(place, "node"));
  for (const Json& device : itemsAt(whole, "devices")) {
    if (device.at("held") == true) devices.insert(textAt(device, "key"));
  }
  nodes.erase("");
  row["nodes"] = jsonArray(nodes, std::identity());
  row["devices"] = jsonArray(devices, std::identity());
  return row;
}

bool rowFits(const Json& row, const RunQuery& query) {
  const auto is = [&](const std::string& wanted, std::string_view path) {
    return wanted.empty() || wanted == textAt(row, path);
  };
  const auto has = [&](const std::string& wanted, std::string_view path) {
    return wanted.empty() || std::ranges::count(textsAt(row, path), wanted) > 0;
  };
  const auto end = instantAt(row, "end");
  return is(query.project, "project") && is(query.state, "state") && is(query.user, "user") &&
         is(query.recipe, "recipe") && (is(query.cause, "verdict.cause") || is(query.cause, "verdict.domain")) &&
         has(query.node, "nodes") && has(query.device, "devices") && (!end || end >= query.since) &&
         (!query.until || instantAt(row, "start") <= query.until);
}

Json rowOfRecording(const Recording& recording, const Investigator& investigator) {
  return keptBeside(recording, "row", [&] {
    const Json report = reportAsJson(soleReportOf(judgeRecording(investigator, recording)));
    return ownRowOf(runDocumentOf(recording, recording.lastAttempt(), currentTime()), report);
  });
}

Result<void> addSlurmRows(const RunQuery& query, size_t limit, const Settings& settings, JsonArray& rows) {
  // Each job's verdict means reading its output, so a filter looks at only so many.
  constexpr size_t kMostFiltered = 500;
  if (!query.project.empty() || !query.recipe.empty()) return {};
  const bool filters =
      !query.state.empty() || !query.cause.empty() || !query.node.empty() || !query.device.empty() || query.until;
  const RunFilter filter{query.user, currentTime() - query.since.value_or(Instant()),
                         filters ? std::max(limit, kMostFiltered) : limit};
  // Slurm has applied these.
  RunQuery rest = query;
  rest.since.reset();
  rest.user.clear();
  return listRuns(filter, settings).map([&](const std::vector<ListedRun>& jobs) {
    for (const ListedRun& job : jobs) {
      const auto isIt = [&](const Json& row) {
        return textAt(row, "scheduler") == "slurm" && textAt(row, "id") == job.report.run.id;
      };
      JsonObject row = ownRowOf({}, reportAsJson(job.report));
      row["name"] = job.name;
      row["scheduler_state"] = job.schedulerState;
      // Slurm knows better how the job ended.
      if (auto* const recorded = std::ranges::find_if(rows, isIt);
          recorded != rows.end() && std::ranges::count_if(rows, isIt) == 1) {
        for (const std::string_view name : {"uid", "project", "recipe"}) row[name] = recorded->at(name);
        rows.erase(recorded);
      }
      if (rowFits(row, rest)) rows.emplace_back(std::move(row));
    }
  });
}

Result<ComparedRun> comparedRunOf(std::string target, const Settings& settings) {
  if (!contains(target, "/") && !modificationTime(target)) target = "run/" + target;
  ReadProgress progress;
  return investigate({.targets = {target}, .settings = settings, .wantsBundle = true}, progress)
      .and_then([&](const Investigation& found) -> Result<ComparedRun> {
        if (found.reports.size() > 1) return failure(target + " holds several runs; name one");
        const Json details =
            detailsOf(documentIn(found.bundle.value(), kRunFile), reportAsJson(found.reports.front()), {});
        return ComparedRun{textAt(details, "run.id"), textAt(details, "run.label"), details.at("facts"),
                           usageOf(documentIn(found.bundle.value(), kUsageFile)).value_or(Usage())};
      });
}

}  // namespace

Result<JsonArray> listServersRuns(const RunQuery& query, size_t limit, const Settings& settings) {
  return serverFor(settings).listRuns({{"user", query.user},
                                       {"namespace", settings.kubernetes.space},
                                       {"project", query.project},
                                       {"state", query.state},
                                       {"cause", query.cause},
                                       {"node", query.node},
                                       {"device", query.device},
                                       {"recipe", query.recipe},
                                       {"since", textAt(orNull(query.since), "")},
                                       {"until", textAt(orNull(query.until), "")}},
                                      limit);
}

Result<JsonArray> listOwnRuns(const RunQuery& query, size_t limit, const Settings& settings) {
  Request request{.settings = settings};
  request.settings.prometheus = request.settings.loki = {};
  const auto investigator = Investigator::make(request);
  if (!investigator) return tl::unexpected(investigator.error());
  const LocalRuns runs(settings.stateDir);
  JsonArray rows;
  for (const std::string& id : runs.ids()) {
    if (rows.size() >= limit) break;
    const Recording recording = runs.load(id, currentTime());
    if (!recording.knowsCommand() || (!recording.isLive() && recording.until() < query.since)) continue;
    if (Json row = rowOfRecording(recording, **investigator); rowFits(row, query)) rows.push_back(std::move(row));
  }
  if (slurmFor(settings).isInstalled()) {
    const auto added = addSlurmRows(query, limit, settings, rows);
    if (!added && runs.ids().empty()) return tl::unexpected(added.error());
    if (!added) say("only the recorded runs are listed: " + added.error().message);
  }
  std::ranges::stable_sort(rows, std::ranges::greater(),
                           [](const Json& row) { return instantAt(row, "start").value_or(Instant::max()); });
  rows.resize(std::min(rows.size(), limit));
  return rows;
}

Result<Json> compareTargets(const std::string& a, const std::string& b, const Settings& settings) {
  return comparedRunOf(a, settings).and_then([&](const ComparedRun& first) {
    return comparedRunOf(b, settings).map([&](const ComparedRun& second) { return compareRuns(first, second); });
  });
}

}  // namespace inquest
