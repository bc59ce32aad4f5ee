#include "report/runs_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "report/json_report.h"
#include "report/phrases.h"

namespace inquest {
namespace {

std::string runTable(const std::vector<std::array<std::string, 5>>& rows, TextStyle style) {
  std::array<size_t, 5> widths{};
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths.at(column) = std::max(widths.at(column), widthOf(row.at(column)) + 2);
  }
  TextPage page(style);
  for (const auto& row : rows) {
    for (size_t column = 0, start = 0; column < row.size(); start += widths.at(column++))
      page.tab(start).write(row.at(column), &row == rows.data() ? Ink::kBold : Ink::kPlain);
    page.endLine();
  }
  return page.finish();
}

}  // namespace

Json runsAsJson(const std::vector<ListedRun>& runs) {
  const auto one = [](const ListedRun& listed) {
    const Json report = reportAsJson(listed.report);
    JsonObject run = report.at("run").as_object();
    run["name"] = listed.name;
    run["scheduler_state"] = listed.schedulerState;
    run["verdict"] = report.at("verdict");
    return run;
  };
  return JsonObject{{"schema", "inquest.runs/v1"}, {"runs", jsonArray(runs, one)}};
}

std::string runsAsText(const std::vector<ListedRun>& runs, TextStyle style) {
  constexpr size_t kLongestName = 24;
  std::vector<std::array<std::string, 5>> rows = {{"JOB", "NAME", "STATE", "STARTED", "VERDICT"}};
  for (const auto& [name, state, report] : runs) {
    const Verdict& verdict = report.verdict;
    const std::string place = describePlace(verdict);
    rows.push_back({report.run.id, shortened(name, kLongestName), state,
                    report.run.start ? dateAndClock(*report.run.start) : "",
                    verdict.cause == Cause::kHealthy ? "healthy"
                                                     : fmt::format("{}: {}{}{}", qualifiedName(verdict.cause),
                                                                   verdict.title, place.empty() ? "" : ", ", place)});
  }
  return runTable(rows, style);
}

std::string recordedRunsAsText(const JsonArray& runs, TextStyle style) {
  std::vector<std::array<std::string, 5>> rows = {{"ID", "RUN", "STATE", "CREATED", "VERDICT"}};
  for (const Json& run : runs) {
    const std::string space = textAt(run, "namespace") + textAt(run, "user");
    const std::string node = textAt(run, "verdict.node");
    const bool hasFailed = !isOneOf(textAt(run, "verdict.cause"), {"", "healthy"});
    rows.push_back({textAt(run, "id"),
                    fmt::format("{} {}/{}", space, lowerCased(textAt(run, "kind")), textAt(run, "name")),
                    textAt(run, "state"), dateAndClock(instantAt(run, "created").value_or(Instant())),
                    hasFailed ? fmt::format("{}/{}{}{}", textAt(run, "verdict.domain"), textAt(run, "verdict.cause"),
                                            node.empty() ? "" : ", ", node)
                              : ""});
  }
  return runTable(rows, style);
}

}  // namespace inquest
