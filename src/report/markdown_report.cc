#include "report/markdown_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "report/phrases.h"

namespace inquest {
namespace {

std::string escaped(std::string_view text) {
  const std::string clean = printable(text);
  std::string out;
  for (size_t index = 0; index < clean.size(); ++index) {
    const char c = clean[index];
    const bool insideWord =
        index > 0 && index + 1 < clean.size() && isAlnum(clean[index - 1]) && isAlnum(clean[index + 1]);
    if (const size_t entity = std::string_view("&<>").find(c); entity != std::string_view::npos) {
      out += std::array{"&amp;", "&lt;", "&gt;"}.at(entity);
      continue;
    }
    const bool startsLink = c == ':' && clean.compare(index, 3, "://") == 0;
    if (contains("\\`*[]|~#@$!", std::string_view(&c, 1)) || (c == '_' && !insideWord) || startsLink) out += '\\';
    out += c;
  }
  return out;
}

std::string fenced(std::string_view code, std::string_view language, std::string_view indent = "") {
  std::string fence = "```";
  while (contains(code, fence)) fence += '`';
  std::string out = fmt::format("{}{}{}\n", indent, fence, language);
  for (const std::string_view line : split(trim(code), '\n')) out += fmt::format("{}{}\n", indent, printable(line));
  return out + fmt::format("{}{}\n", indent, fence);
}

template <typename Items, typename Describe>
std::string section(std::string_view heading, const Items& items, Describe describe) {
  if (items.empty()) return {};
  std::string out = fmt::format("\n### {}\n\n", heading);
  for (const auto& item : items) out += describe(item);
  return out;
}

std::string citedItem(const std::string& text, const Citation& at) {
  return fmt::format("- {} ({})\n", escaped(text), escaped(cite(at)));
}

std::string gapsSection(const std::vector<Gap>& gaps) {
  return section("Not seen", gaps, [](const Gap& gap) {
    return fmt::format("- {}\n{}", escaped(gap.what + ": " + gap.why),
                       gap.command.empty() ? "" : fenced(gap.command, "sh", "  "));
  });
}

std::string factsOf(const Report& report) {
  const Verdict& verdict = report.verdict;
  std::string out = "\n| | |\n| --- | --- |\n";
  const auto row = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out += fmt::format("| {} | {} |\n", name, escaped(value));
  };
  row("Cause", qualifiedName(verdict.cause));
  row("Rule", verdict.rule);
  row("Started on", describePlace(verdict));
  row("Device", describeDevice(verdict));
  row("Last step", report.run.lastStep ? withThousands(*report.run.lastStep) : "");
  row("State", std::string(nameOf(report.run.state)));
  return out;
}

}  // namespace

std::string escapedForMarkdown(std::string_view text) { return escaped(text); }

std::string reportAsMarkdown(const Report& report, bool verbose) {
  const Verdict& verdict = report.verdict;
  std::string out = fmt::format("## {}: {} ({})\n\n{}\n", headingOf(verdict.cause), escaped(verdict.title),
                                nameOf(verdict.confidence), escaped(verdict.summary));
  if (!verdict.explanation.empty()) out += "\n" + escaped(verdict.explanation) + "\n";
  out += factsOf(report);
  if (!report.timeline.empty())
    out += "\n### Timeline\n\n| Time (UTC) | Who | What | Source |\n| --- | --- | --- | --- |\n";
  for (const TimelineEntry& entry : report.timeline) {
    out += fmt::format("| {} | {} | {} | {} |\n", entry.time ? formatClock(*entry.time) : "", escaped(entry.who),
                       escaped(describeEntry(entry)), escaped(cite(entry.at)));
  }
  if (verbose && verdict.exception) out += "\n### Traceback\n\n" + fenced(verdict.exception->traceback, "text");
  const auto noteItem = [](const Note& note) { return citedItem(note.text + ": " + note.why, note.at); };
  out += section("Other findings", otherFindings(report),
                 [](const Finding* finding) { return citedItem(finding->summary, finding->at); });
  out += section("Checked", report.steps, [](const TriageStep& step) {
    return fmt::format("- {}: {}\n", escaped(step.name), escaped(step.detail));
  });
  out += section("Slower", report.slowdowns, [](const Slowdown& slowdown) {
    return fmt::format("- {} {}\n", escaped(slowdown.summary), escaped(slowdown.confirm));
  });
  out += section("Advisories", report.advisories, noteItem);
  out += section("Ruled out", report.ruledOut, noteItem);
  out += gapsSection(report.gaps);
  out +=
      section("Assumptions", report.assumptions, [](const std::string& text) { return "- " + escaped(text) + "\n"; });
  size_t number = 0;
  return out + section("Next", report.actions, [&](const Action& action) {
           return fmt::format("{}. {}\n{}", ++number, escaped(action.why),
                              action.command.empty() ? "" : fenced(action.command, "sh", "   "));
         });
}

std::string reportsAsMarkdown(const std::vector<Report>& reports, const std::vector<Gap>& gaps) {
  std::string out = fmt::format("## {}\n\n| Cause | Run | What | Where | Source |\n| --- | --- | --- | --- | --- |\n",
                                counted(reports.size(), "run"));
  for (const CauseGroup& group : groupByCause(reports)) {
    for (const Report* report : group.reports) {
      const Verdict& verdict = report->verdict;
      out += fmt::format("| {} | {} | {} | {} | {} |\n", qualifiedName(group.cause), escaped(report->run.id),
                         escaped(verdict.title), escaped(describePlace(verdict)), escaped(cite(verdict.at)));
    }
  }
  return out + gapsSection(gaps);
}

}  // namespace inquest
