#include "report/text_report.h"

#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "report/phrases.h"

namespace inquest {
namespace {

constexpr size_t kMargin = 2;
constexpr size_t kAfterLabel = 13;

Ink inkOf(Cause cause) {
  if (cause == Cause::kHealthy) return Ink::kGreen;
  return domainOf(cause) == Domain::kUndetermined ? Ink::kYellow : Ink::kRed;
}

/// The first few items, or all with --verbose.
template <typename Item>
std::span<const Item> shown(const TextPage& page, const std::vector<Item>& items, size_t few) {
  return std::span(items).first(page.style().verbose ? items.size() : std::min(few, items.size()));
}

void writeOmitted(TextPage& page, size_t indent, size_t omitted) {
  if (omitted > 0)
    page.tab(indent).write(fmt::format("and {} more (--verbose shows all)", omitted), Ink::kDim).endLine();
}

void writeCitation(TextPage& page, const Citation& at, size_t indent) {
  const std::string citation = cite(at);
  if (page.column() + 2 + widthOf(citation) > page.style().width) page.endLine().tab(indent - 2);
  page.write("  ").write(citation, Ink::kDim).endLine();
}

void writeCommand(TextPage& page, const std::string& command, size_t indent) {
  if (!command.empty()) page.tab(indent + 2).write(command, Ink::kCyan).endLine();
}

template <typename Item, typename WriteItem>
void writeList(TextPage& page, std::string_view label, const std::vector<Item>& items, size_t few,
               WriteItem writeItem) {
  if (items.empty()) return;
  page.tab(kMargin).write(label, Ink::kBold);
  const auto some = shown(page, items, few);
  for (const Item& item : some) {
    page.tab(kAfterLabel);
    writeItem(item);
  }
  writeOmitted(page, kAfterLabel, items.size() - some.size());
}

void writeTimeline(TextPage& page, const std::vector<TimelineEntry>& timeline) {
  constexpr size_t kLeastTextWidth = 40;
  const auto rows = shown(page, timeline, 6);
  size_t whoWidth = 0;
  size_t citationWidth = 0;
  bool hasTimes = false;
  for (const TimelineEntry& row : rows) {
    whoWidth = std::max(whoWidth, row.who.empty() ? 0 : widthOf(row.who) + 2);
    citationWidth = std::max(citationWidth, widthOf(cite(row.at)));
    hasTimes = hasTimes || row.time;
  }
  const size_t whoColumn = kMargin + (hasTimes ? 10 : 0);
  const size_t textColumn = whoColumn + whoWidth;
  const size_t width = page.style().width;
  const size_t textWidth = std::max(width - std::min(width, textColumn + citationWidth + 2), kLeastTextWidth);
  std::vector<std::string> texts;
  size_t longest = 0;
  for (TimelineEntry row : rows) {
    const size_t room = textWidth - std::min(describeEntry(row).size() - row.text.size(), textWidth / 2);
    if (!page.style().verbose && row.text.size() > room) row.text = shortened(row.text, room - 1);
    longest = std::max(longest, widthOf(texts.emplace_back(describeEntry(row))));
  }
  for (size_t index = 0; index < rows.size(); ++index) {
    const TimelineEntry& row = rows[index];
    page.tab(kMargin).write(row.time ? formatClock(*row.time) : "").tab(whoColumn).write(row.who).tab(textColumn);
    page.write(texts[index], row.role == Role::kCause ? Ink::kBold : Ink::kPlain)
        .tab(textColumn + std::min(longest, textWidth));
    page.write("  ").write(cite(row.at), Ink::kDim).endLine();
  }
  writeOmitted(page, textColumn, timeline.size() - rows.size());
}

void writeGaps(TextPage& page, const std::vector<Gap>& gaps) {
  writeList(page, "Not seen", gaps, 3, [&](const Gap& gap) {
    page.wrap(gap.what + ": " + gap.why).endLine();
    writeCommand(page, gap.command, kAfterLabel);
  });
}

void writeNotes(TextPage& page, const Report& report) {
  const auto writeNote = [&](const Note& note) {
    const std::string text = page.style().verbose ? note.text : shortened(note.text, 110);
    writeCitation(page.wrap(text + ": " + note.why), note.at, kAfterLabel);
  };
  writeList(page, "Also", otherFindings(report), 3, [&](const Finding* finding) {
    const std::string place = finding->device.pci.empty() ? finding->node : finding->device.pci;
    writeCitation(page.wrap(finding->summary + (place.empty() ? "" : " (" + place + ")")), finding->at, kAfterLabel);
  });
  writeList(page, "Slower", report.slowdowns, 3, [&](const Slowdown& slowdown) {
    page.wrap(slowdown.summary).endLine();
    page.tab(kAfterLabel).wrap(slowdown.confirm, Ink::kDim).endLine();
  });
  writeList(page, "Advisory", report.advisories, 2, writeNote);
  writeList(page, "Ruled out", report.ruledOut, 2, writeNote);
  writeGaps(page, report.gaps);
  writeList(page, "Assumed", report.assumptions, 3, [&](const std::string& text) { page.wrap(text).endLine(); });
}

/// Without the folder that all its citations share, which would crowd out the rest.
Report withShortSources(Report report) {
  std::vector<std::string*> sources = {&report.verdict.at.source};
  const auto collect = [&](auto& items) {
    for (auto& item : items) sources.push_back(&item.at.source);
  };
  collect(report.timeline);
  collect(report.findings);
  collect(report.advisories);
  collect(report.ruledOut);
  std::erase_if(sources, [](const std::string* source) { return source->empty(); });
  std::string folder = sources.empty() ? "" : sources.front()->substr(0, sources.front()->rfind('/') + 1);
  constexpr size_t kShortFolder = 12;
  const auto isInside = [&](const std::string* source) {
    return source->starts_with(folder) && !contains(source->substr(folder.size()), "/");
  };
  // A folder that is named for a rank or an attempt tells which file is meant.
  if (folder.size() > kShortFolder && !isDigit(folder[folder.size() - 2]) && std::ranges::all_of(sources, isInside)) {
    for (std::string* source : sources) source->erase(0, folder.size());
  }
  return report;
}

void writeActions(TextPage& page, const std::vector<Action>& actions) {
  constexpr size_t kAfterNext = 8;
  if (!actions.empty()) page.tab(kMargin).write("Next", Ink::kBold);
  size_t number = 0;
  for (const Action& action : actions) {
    page.tab(kAfterNext).write(fmt::format("{}. ", ++number)).wrap(action.why).endLine();
    writeCommand(page, action.command, kAfterNext + 3);
  }
}

}  // namespace

std::string reportAsText(const Report& whole, TextStyle style) {
  const Report report = withShortSources(whole);
  const Verdict& verdict = report.verdict;
  TextPage page(style);
  page.write(headingOf(verdict.cause), inkOf(verdict.cause)).write("  ").write(verdict.title, Ink::kBold);
  if (verdict.cause != Cause::kHealthy) page.write(fmt::format(" ({})", nameOf(verdict.confidence)));
  page.endLine().wrap(verdict.summary).endLine();
  if (!verdict.explanation.empty()) page.wrap(verdict.explanation).endLine();
  if (const std::string device = describeDevice(verdict); !device.empty()) {
    page.paragraph().tab(kMargin).write("Device", Ink::kBold).write("   ").wrap(device).endLine();
  }
  writeTimeline(page.paragraph(), report.timeline);
  if (style.verbose && verdict.exception) {
    page.paragraph();
    for (const std::string_view line : split(verdict.exception->traceback, '\n'))
      page.tab(2 * kMargin).write(line).endLine();
  }
  writeList(page.paragraph(), "Checked", report.steps, report.steps.size(), [&](const TriageStep& step) {
    constexpr size_t kAfterName = kAfterLabel + 13;
    const Ink ink = step.outcome == TriageOutcome::kSkipped ? Ink::kDim : Ink::kPlain;
    page.write(step.name, ink)
        .tab(kAfterName)
        .wrap(step.detail, step.outcome == TriageOutcome::kCause ? Ink::kBold : ink)
        .endLine();
  });
  writeNotes(page.paragraph(), report);
  writeActions(page.paragraph(), report.actions);
  return page.finish();
}

std::string reportsAsText(const std::vector<Report>& reports, const std::vector<Gap>& gaps, TextStyle style) {
  TextPage page(style);
  const auto failed =
      std::ranges::count_if(reports, [](const Report& report) { return report.verdict.cause != Cause::kHealthy; });
  page.write(fmt::format("{}, of which {} failed", counted(reports.size(), "run"), failed), Ink::kBold).endLine();
  size_t idWidth = 0;
  for (const Report& report : reports) idWidth = std::max(idWidth, std::min<size_t>(widthOf(report.run.id), 40));
  for (const CauseGroup& group : groupByCause(reports)) {
    page.paragraph()
        .write(qualifiedName(group.cause), inkOf(group.cause))
        .write("  " + counted(group.reports.size(), "run"))
        .endLine();
    const auto some = shown(page, group.reports, 8);
    for (const Report* report : some) {
      const Verdict& verdict = report->verdict;
      page.tab(kMargin).write(report->run.id).tab(kMargin + idWidth).write("  " + verdict.title);
      if (const std::string place = describePlace(verdict); !place.empty()) page.write(", " + place);
      if (report->run.lastStep) page.write(", step " + withThousands(*report->run.lastStep));
      page.write("  ").write(cite(verdict.at), Ink::kDim).endLine();
    }
    writeOmitted(page, kMargin, group.reports.size() - some.size());
  }
  writeGaps(page.paragraph(), gaps);
  page.paragraph().write("Add --run ID to open one.").endLine();
  return page.finish();
}

}  // namespace inquest
