#include "report/runs_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "report/json_report.h"
#include "report/phrases.h"
#include "report/table.h"

namespace inquest {
namespace {

std::string runTable(const TableRows& rows, TextStyle style) {
  TextPage page(style);
  writeTable(page, rows);
  return page.finish();
}

}  // namespace

std::string runsAsText(const JsonArray& runs, TextStyle style) {
  constexpr size_t kLongestName = 24;
  TableRows rows = {{"RUN", "NAME", "STATE", "STARTED", "VERDICT"}};
  for (const Json& run : runs) {
    const bool isJob = !textAt(run, "scheduler_state").empty();
    const auto start = instantAt(run, "start");
    const auto rank = integerAt(run, "verdict.rank");
    const std::string place = describePlace(
        {.rank = rank ? std::optional(static_cast<int>(*rank)) : std::nullopt, .node = textAt(run, "verdict.node")});
    std::string verdict = fmt::format("{}/{}: {}{}{}", textAt(run, "verdict.domain"), textAt(run, "verdict.cause"),
                                      textAt(run, "verdict.title"), place.empty() ? "" : ", ", place);
    if (textAt(run, "verdict.cause") == "healthy")
      verdict = integerAt(run, "slowdowns") > 0 ? "healthy, but slower" : "healthy";
    rows.push_back({textAt(run, isJob ? "id" : "uid"), shortened(textAt(run, "name"), kLongestName),
                    textAt(run, isJob ? "scheduler_state" : "state"), start ? dateAndClock(*start) : "", verdict});
  }
  return runTable(rows, style);
}

std::string recordedRunsAsText(const JsonArray& runs, TextStyle style) {
  TableRows rows = {{"ID", "RUN", "STATE", "CREATED", "VERDICT"}};
  for (const Json& run : runs) {
    const std::string space = textAt(run, "namespace") + textAt(run, "user");
    const std::string node = textAt(run, "verdict.node");
    const bool hasFailed = !isOneOf(textAt(run, "verdict.cause"), {"", "healthy"});
    rows.push_back({textAt(run, "id"),
                    fmt::format("{} {}/{}", space, lowerCased(textAt(run, "kind")),
                                textAt(run, textAt(run, "kind") == "command" ? "label" : "name")),
                    textAt(run, "state"), dateAndClock(instantAt(run, "created").value_or(Instant())),
                    hasFailed ? fmt::format("{}/{}{}{}", textAt(run, "verdict.domain"), textAt(run, "verdict.cause"),
                                            node.empty() ? "" : ", ", node)
                              : ""});
  }
  return runTable(rows, style);
}

}  // namespace inquest
