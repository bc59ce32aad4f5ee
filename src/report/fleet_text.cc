#include "report/fleet_text.h"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "readers/recorded/usage_document.h"
#include "report/phrases.h"
#include "report/suspects_report.h"
#include "report/table.h"

namespace inquest {
namespace {

constexpr size_t kFleetValueColumn = 16;

struct MapMark {
  std::string_view health;
  std::string_view mark;
  Ink ink = Ink::kPlain;
};
constexpr auto kMapMarks = std::to_array<MapMark>({{"healthy", ".", Ink::kGreen},
                                                   {"unknown", "?", Ink::kDim},
                                                   {"warning", "w", Ink::kYellow},
                                                   {"suspect", "S", Ink::kYellow},
                                                   {"out", "o", Ink::kPlain},
                                                   {"fault", "F", Ink::kRed},
                                                   {"held", "H", Ink::kCyan}});

std::string roundedAt(const Json& json, std::string_view path) {
  const double value = numberAt(json, path).value_or(0);
  return value >= 100 ? withThousands(std::llround(value)) : fmt::format("{:g}", std::round(value * 10) / 10);
}

void writeFigure(TextPage& page, std::string_view label, const std::string& text) {
  page.write(label, Ink::kBold).tab(kFleetValueColumn).wrap(text).endLine();
}

void writeTimes(TextPage& page, std::string_view label, const Json& times) {
  const auto spanAt = [&](std::string_view path) {
    return formatSpan(std::chrono::round<Duration>(std::chrono::duration<double>(numberAt(times, path).value_or(0))));
  };
  const auto count = static_cast<size_t>(integerAt(times, "count").value_or(0));
  writeFigure(page, label,
              count == 0 ? "not measured"
                         : fmt::format("median {}, 90% within {}, over {}", spanAt("median_seconds"),
                                       spanAt("p90_seconds"), counted(count, "failure")));
}

bool countsGpus(const Json& fleet) {
  const int64_t uncounted = integerAt(fleet, "totals.attempts_without_gpu_count").value_or(0);
  return uncounted == 0 || uncounted < integerAt(fleet, "totals.attempts");
}

void writeTotals(TextPage& page, const Json& fleet) {
  const Json& totals = valueAt(fleet, "totals");
  writeFigure(page, "Attempts",
              fmt::format("{}, of which {} failed", roundedAt(totals, "attempts"), roundedAt(totals, "failures")));
  if (!valueAt(totals, "failures_per_1000_node_days").is_null())
    writeFigure(page, "Failure rate",
                fmt::format("{} in 1,000 busy node-days, of which {} point at a device or node",
                            roundedAt(totals, "failures_per_1000_node_days"),
                            roundedAt(totals, "device_failures_per_1000_node_days")));
  const auto uncounted = static_cast<size_t>(integerAt(totals, "attempts_without_gpu_count").value_or(0));
  const std::string hours =
      fmt::format("{} lost of {}{}", roundedAt(fleet, "lost.gpu_hours"), roundedAt(totals, "gpu_hours"),
                  uncounted == 0 ? "" : ", without " + counted(uncounted, "attempt") + " whose GPUs are unknown");
  writeFigure(page, "GPU hours", countsGpus(fleet) ? hours : "unknown, since no attempt says how many GPUs it had");
  std::vector<std::string> idle;
  if (!valueAt(fleet, "idle.gpu_hours").is_null())
    idle.push_back(fmt::format("{} of {} measured GPU hours", roundedAt(fleet, "idle.gpu_hours"),
                               roundedAt(fleet, "idle.measured_gpu_hours")));
  if (!valueAt(fleet, "idle.gpus_now").is_null()) idle.push_back(roundedAt(fleet, "idle.gpus_now") + " GPUs now");
  writeFigure(page, "Held but idle", idle.empty() ? "not measured" : fmt::to_string(fmt::join(idle, "; ")));
  writeTimes(page, "To detect", valueAt(fleet, "time_to_detect"));
  writeTimes(page, "To restart", valueAt(fleet, "time_to_restart"));
  writeTimes(page, "To recover", valueAt(fleet, "time_to_recover"));
}

void writeNodeMap(TextPage& page, std::span<const Json> nodes) {
  constexpr size_t kNodesInRow = 64;
  size_t indent = 0;
  for (size_t index = 0; index < nodes.size(); index += kNodesInRow)
    indent = std::max(indent, widthOf(textAt(nodes[index], "node")) + 2);
  std::map<std::string_view, size_t> counts;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const auto* mark = std::ranges::find(kMapMarks, textAt(nodes[index], "health"), &MapMark::health);
    if (mark == kMapMarks.end()) mark = &kMapMarks[1];
    ++counts[mark->health];
    if (index % kNodesInRow == 0) page.write(textAt(nodes[index], "node"), Ink::kDim).tab(indent);
    page.write(mark->mark, mark->ink);
    if (index % kNodesInRow == kNodesInRow - 1 || index + 1 == nodes.size()) page.endLine();
  }
  std::vector<std::string> legend;
  for (const MapMark& mark : kMapMarks) {
    if (counts[mark.health] > 0) legend.push_back(fmt::format("{} {} {}", mark.mark, counts[mark.health], mark.health));
  }
  if (!legend.empty()) page.tab(indent).write(fmt::to_string(fmt::join(legend, "   ")), Ink::kDim).endLine();
}

/// Nothing if there are no items.
template <typename RowOf>
void writeItems(TextPage& page, std::vector<std::string> heading, std::span<const Json> items, RowOf rowOf) {
  const size_t shown = std::min<size_t>(items.size(), page.style().verbose ? SIZE_MAX : 8);
  TableRows rows = {std::move(heading)};
  for (const Json& item : items.first(shown)) rows.push_back(rowOf(item));
  if (shown > 0) writeTable(page.paragraph(), rows);
  if (shown < items.size()) page.write("and more; -v shows them", Ink::kDim).endLine();
}

}  // namespace

std::string fleetAsText(const Json& fleet, TextStyle style) {
  using Row = std::vector<std::string>;
  TextPage page(style);
  page.wrap(fmt::format("The fleet from {} to {}. Source: {}.",
                        dateAndClock(instantAt(fleet, "from").value_or(Instant())),
                        dateAndClock(instantAt(fleet, "to").value_or(Instant())), textAt(fleet, "source")))
      .endLine();
  writeTotals(page.paragraph(), fleet);
  writeNodeMap(page.paragraph(), itemsAt(fleet, "nodes"));
  std::vector<Json> troubled;
  std::ranges::copy_if(itemsAt(fleet, "nodes"), std::back_inserter(troubled),
                       [](const Json& node) { return isOneOf(textAt(node, "health"), {"warning", "out", "fault"}); });
  writeItems(page, {"Node", "Health", "Why"}, troubled,
             [](const Json& node) { return Row{textAt(node, "node"), textAt(node, "health"), textAt(node, "why")}; });
  writeItems(page, {"Held out", "Since", "Why"}, itemsAt(fleet, "held"), [](const Json& held) {
    const auto since = instantAt(held, "since");
    return Row{std::string(trim(textAt(held, "node") + " " + textAt(held, "device"))),
               since ? dateAndClock(*since) : "", textAt(held, "reason")};
  });
  for (const std::string_view by : {"cause", "team", "node"}) {
    writeItems(page, {fmt::format("Lost by {}", by), "GPU hours", "Attempts"},
               itemsAt(fleet, fmt::format("lost.by_{}", by)), [&](const Json& row) {
                 return Row{textAt(row, "name"), countsGpus(fleet) ? roundedAt(row, "gpu_hours") : "?",
                            roundedAt(row, "attempts")};
               });
  }
  writeItems(page, {"Idle now", "Team", "GPUs"}, itemsAt(fleet, "idle.runs"), [](const Json& run) {
    return Row{textAt(run, "label"), textAt(run, "team"),
               fmt::format("{} of {}", roundedAt(run, "idle_gpus"), roundedAt(run, "measured_gpus"))};
  });
  writeSuspectsInBrief(page.paragraph(), fleet);
  page.paragraph();
  for (const Json& gap : itemsAt(fleet, "gaps"))
    page.write("Not seen ", Ink::kBold).wrap(textAt(gap, "what") + ": " + textAt(gap, "why")).endLine();
  return page.finish();
}

}  // namespace inquest
