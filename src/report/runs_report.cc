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

std::string runsAsText(const JsonArray& runs, TextStyle style) {
  constexpr size_t kLongestName = 24;
  std::vector<std::array<std::string, 5>> rows = {{"RUN", "NAME", "STATE", "STARTED", "VERDICT"}};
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
  std::vector<std::array<std::string, 5>> rows = {{"ID", "RUN", "STATE", "CREATED", "VERDICT"}};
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
