#include "report/suspects_report.h"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "readers/recorded/usage_document.h"
#include "report/table.h"

namespace inquest {
namespace {

constexpr size_t kCountsIndent = 2;

size_t countIn(const Json& json, std::string_view path) {
  return static_cast<size_t>(std::max<int64_t>(std::llround(numberAt(json, path).value_or(0)), 0));
}

std::string dateIn(const Json& json, std::string_view path) {
  const auto time = instantAt(json, path);
  return time ? formatDate(*time) : "";
}

std::string failuresOutOf(const Json& count) {
  const size_t attempts = countIn(count, "attempts");
  if (attempts == 0) return "none ran";
  const size_t failures = countIn(count, "failures");
  return fmt::format("{} of {} ({}%)", withThousands(static_cast<int64_t>(failures)),
                     withThousands(static_cast<int64_t>(attempts)), (100 * failures + attempts / 2) / attempts);
}

std::string nameOfSuspect(const Json& suspect) {
  if (!textAt(suspect, "driver").empty()) return "driver " + textAt(suspect, "driver");
  const std::string device = textAt(suspect, "device");
  return device.empty() ? textAt(suspect, "node") : fmt::format("{} on {}", device, textAt(suspect, "node"));
}

std::string chargeAgainst(const Json& suspect) {
  std::string text = "adds about " + counted(countIn(suspect, "added_failures"), "failure");
  if (!textAt(suspect, "driver").empty())
    return fmt::format("{}: {} in 1,000 node-days, against {} with other drivers", text,
                       countIn(suspect, "failures_per_1000_node_days"), countIn(suspect, "others_per_1000_node_days"));
  text += textAt(suspect, "pattern") == "launch" ? ", in runs' first minutes" : ", at any age of a run";
  if (!dateIn(suspect, "since").empty()) text += ", since " + dateIn(suspect, "since");
  const std::vector<std::string> rivals = textsAt(suspect, "rivals");
  if (rivals.empty()) return text;
  const size_t shown = std::min<size_t>(rivals.size(), 4);
  return fmt::format("{}; or it is {}{}, which ran with it", text, fmt::join(std::span(rivals).first(shown), ", "),
                     shown < rivals.size() ? fmt::format(" or {} more", rivals.size() - shown) : "");
}

void writeSummaryOfCounts(TextPage& page, const Json& counts, std::string_view kind) {
  std::string text = failuresOutOf(counts) + " attempts failed";
  if (const size_t own = countIn(counts, "application_failures"); own > 0)
    text += fmt::format(", {} of them plainly by their program", own);
  const std::string_view other = kind == "driver" ? "with other drivers" : "elsewhere";
  if (const Json& recipes = valueAt(counts, "by_recipe"); countIn(recipes, "compared_attempts") > 0)
    text +=
        fmt::format(". {} of {} failed. Those that also ran {} had {}, where their rates there would give {}",
                    countIn(recipes, "with_failures"), counted(countIn(recipes, "count"), "recipe"), other,
                    counted(countIn(recipes, "compared_failures"), "failure"), countIn(recipes, "expected_failures"));
  if (kind != "recipe" && countIn(counts, "failed_runs") > 0)
    text += fmt::format(". Of {} that failed, {} then succeeded {}", counted(countIn(counts, "failed_runs"), "run"),
                        countIn(counts, "succeeded_elsewhere"), other);
  page.tab(kCountsIndent).wrap(text + ".").endLine();
}

void writeCounts(TextPage& page, const Json& counts, std::string_view kind, size_t mostRows) {
  writeSummaryOfCounts(page, counts, kind);
  const bool isPlace = kind == "node" || kind == "device";
  const std::string with = isPlace ? "Failed here" : fmt::format("Failed, this {}", kind);
  const std::string without = isPlace ? "Failed elsewhere" : fmt::format("Failed, other {}s", kind);
  for (const auto& [key, heading] : {std::pair("by_recipe", "Recipe"), std::pair("by_node", "Node"),
                                     std::pair("by_device", "Device"), std::pair("by_driver", "Driver")}) {
    const auto all = itemsAt(valueAt(counts, key), "rows");
    TableRows rows = {{heading, with, without, "From"}};
    for (const Json& row : all.first(std::min(all.size(), mostRows)))
      rows.push_back({textAt(row, "name"), failuresOutOf(valueAt(row, "with")), failuresOutOf(valueAt(row, "without")),
                      dateIn(row, "first")});
    if (all.empty()) continue;
    writeTable(page.paragraph(), rows, kCountsIndent);
    if (const size_t count = countIn(valueAt(counts, key), "count"); count >= rows.size())
      page.tab(kCountsIndent).write(fmt::format("and {} more", count + 1 - rows.size()), Ink::kDim).endLine();
  }
}

void writeLeads(TextPage& page, const Json& found) {
  for (const Json& lead : itemsAt(found, "leads"))
    page.write("LEAD     ", Ink::kYellow).wrap(nameOfSuspect(lead) + " " + chargeAgainst(lead)).endLine();
  for (const std::string& note : textsAt(found, "notes")) page.wrap(note, Ink::kDim).endLine();
}

constexpr auto kSuspectLists = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"suspects", "node"}, {"devices", "device"}, {"drivers", "driver"}});

}  // namespace

void writeSuspectsInBrief(TextPage& page, const Json& found) {
  bool hasAny = false;
  for (const auto& [list, kind] : kSuspectLists) {
    for (const Json& suspect : itemsAt(found, list)) {
      page.write("SUSPECT  ", Ink::kRed).wrap(nameOfSuspect(suspect) + " " + chargeAgainst(suspect)).endLine();
      hasAny = true;
    }
  }
  if (!hasAny) page.write("No node, device or driver is a suspect.").endLine();
  writeLeads(page, found);
}

std::string suspectsAsText(const Json& found, TextStyle style) {
  TextPage page(style);
  if (countIn(found, "attempts") == 0) return "No attempt ended in that time; --since looks further back.\n";
  page.wrap(fmt::format("{} on {}, from {} to {}; {} failed. Source: {}.",
                        counted(countIn(found, "attempts"), "attempt"), counted(countIn(found, "node_count"), "node"),
                        dateIn(found, "from"), dateIn(found, "to"),
                        withThousands(integerAt(found, "failures").value_or(0)), textAt(found, "source")))
      .endLine();
  bool hasAny = false;
  for (const auto& [list, kind] : kSuspectLists) {
    for (const Json& suspect : itemsAt(found, list)) {
      page.paragraph().write("SUSPECT  ", Ink::kRed);
      page.wrap(nameOfSuspect(suspect) + " " + chargeAgainst(suspect), Ink::kBold).endLine();
      writeCounts(page, valueAt(suspect, "counts"), kind, style.verbose ? SIZE_MAX : 3);
      std::vector<std::string> runs;
      for (const Json& example : itemsAt(suspect, "examples")) runs.push_back(textAt(example, "run"));
      if (!runs.empty())
        page.paragraph().tab(kCountsIndent).wrap(fmt::format("Most telling: {}", fmt::join(runs, ", "))).endLine();
      hasAny = true;
    }
  }
  page.paragraph();
  if (!hasAny) page.write("No node, device or driver is a suspect.").endLine();
  writeLeads(page, found);
  if (hasAny || !itemsAt(found, "leads").empty())
    page.paragraph()
        .wrap(
            "These are statistics, and no proof. Run `inquest check --deep` on a suspect; --node NAME gives all its "
            "counts.",
            Ink::kDim)
        .endLine();
  return page.finish();
}

std::string countsAsText(const Json& counts, TextStyle style) {
  TextPage page(style);
  page.write(textAt(counts, "kind") + " " + textAt(counts, "name"), Ink::kBold).endLine();
  writeCounts(page, valueAt(counts, "counts"), textAt(counts, "kind"), SIZE_MAX);
  return page.finish();
}

}  // namespace inquest
