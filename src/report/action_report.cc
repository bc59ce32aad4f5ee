#include "report/action_report.h"

#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "report/phrases.h"

namespace inquest {
namespace {

std::string commandLineOf(const Command& command) {
  std::string line;
  for (const std::string& word : command) {
    const size_t value = word.find('=') + 1;
    line += fmt::format("{}{}{}", line.empty() ? "" : " ", word.substr(0, value), shellQuoted(word.substr(value)));
  }
  return line;
}

std::string placeOf(const std::string& node, const std::string& subject) {
  return node.empty() || subject.empty() ? node + subject : fmt::format("{} on {}", subject, node);
}

void writeChanges(TextPage& page, const std::vector<Change>& changes) {
  if (!changes.empty()) page.paragraph().write("Changes", Ink::kBold).endLine();
  for (const auto& [what, from, to] : changes) {
    page.tab(2).write(what).endLine();
    if (!from.empty()) page.tab(4).write("- " + from, Ink::kRed).endLine();
    if (!to.empty()) page.tab(4).write("+ " + to, Ink::kGreen).endLine();
  }
}

Json plannedStepJson(const PlannedStep& planned) {
  const Step& step = planned.step;
  return JsonObject{{"action", nameOf(step.kind)},
                    {"node", orNull(step.node)},
                    {"subject", orNull(step.subject)},
                    {"reason", orNull(step.reason)},
                    {"why", step.why},
                    {"key", step.key},
                    {"command", orNull(commandLineOf(planned.command))},
                    {"result", nameOf(planned.outcome.result)},
                    {"detail", orNull(planned.outcome.detail)}};
}

void writeJournalEntry(TextPage& page, const JournalEntry& entry) {
  page.tab(2).write(fmt::format("{}  {}  ", dateAndClock(entry.time), placeOf(entry.node, entry.subject)));
  page.wrap(fmt::format("{} {} by {}: {}{}{}", entry.action, nameOf(entry.result), entry.actor, entry.reason,
                        entry.reason.empty() || entry.detail.empty() ? "" : "; ", entry.detail))
      .endLine();
}

}  // namespace

Json planAsJson(const Plan& plan) {
  const auto changeJson = [](const Change& change) {
    return JsonObject{{"what", change.what}, {"from", orNull(change.from)}, {"to", orNull(change.to)}};
  };
  return JsonObject{{"schema", "inquest.plan/v1"},
                    {"target", plan.target},
                    {"applied", plan.applied},
                    {"summary", orNull(plan.summary)},
                    {"refusal", orNull(plan.refusal)},
                    {"steps", jsonArray(plan.steps, plannedStepJson)},
                    {"run", orNull(plan.run)},
                    {"revision", plan.revision == 0 ? Json() : Json(plan.revision)},
                    {"changes", jsonArray(plan.changes, changeJson)},
                    {"notes", jsonArray(plan.notes, std::identity())},
                    {"follow_up", orNull(plan.followUp)}};
}

std::string planAsText(const Plan& plan, TextStyle style) {
  TextPage page(style);
  if (!plan.summary.empty()) page.wrap(plan.summary).endLine();
  if (!plan.refusal.empty()) page.write("Refused  ", Ink::kRed).wrap(plan.refusal).endLine();
  writeChanges(page, plan.changes);
  for (const auto& [step, command, outcome] : plan.steps) {
    page.paragraph()
        .write(fmt::format("{} {}", nameOf(step.kind), placeOf(step.node, step.subject)), Ink::kBold)
        .write(": ")
        .wrap(step.why)
        .endLine();
    if (!command.empty()) page.tab(2).write(commandLineOf(command), Ink::kCyan).endLine();
    if (outcome.result == StepResult::kPlanned) continue;
    const bool isWell = outcome.result == StepResult::kDone || outcome.result == StepResult::kUnneeded;
    page.tab(2)
        .write(nameOf(outcome.result), isWell ? Ink::kGreen : Ink::kRed)
        .write(outcome.detail.empty() ? "" : ": ")
        .wrap(outcome.detail)
        .endLine();
  }
  for (const std::string& note : plan.notes) {
    // Its further lines are for pasting, and so are not wrapped.
    const auto lines = split(note, '\n');
    page.paragraph().wrap(lines.front()).endLine();
    for (const std::string_view line : std::span(lines).subspan(1)) page.tab(2).write(line, Ink::kCyan).endLine();
  }
  const auto isPlanned = [](const PlannedStep& step) { return step.outcome.result == StepResult::kPlanned; };
  if (!plan.applied && std::ranges::any_of(plan.steps, isPlanned))
    page.paragraph().write("Nothing was changed. Add --apply to do this.").endLine();
  return page.finish();
}

JsonObject journalEntryJson(const JournalEntry& entry) {
  return {{"time", formatRfc3339(entry.time)},
          {"node", orNull(entry.node)},
          {"action", entry.action},
          {"result", nameOf(entry.result)},
          {"reason", orNull(entry.reason)},
          {"detail", orNull(entry.detail)},
          {"key", orNull(entry.key)},
          {"actor", entry.actor},
          {"subject", orNull(entry.subject)},
          {"run", orNull(entry.run)},
          {"revision", entry.revision == 0 ? Json() : Json(entry.revision)},
          {"incident", orNull(entry.incident)},
          {"approver", orNull(entry.approver)}};
}

JsonObject silenceJson(const std::string& node, const Silence& silence) {
  return {{"node", node},
          {"check", orNull(silence.check)},
          {"until", formatRfc3339(silence.until)},
          {"reason", silence.reason},
          {"actor", silence.actor}};
}

std::string describeSilence(const std::string& node, const Silence& silence) {
  return fmt::format("{}, {}, until {}: {}", node, silence.check.empty() ? "all checks" : silence.check,
                     dateAndClock(silence.until), silence.reason);
}

Json statusAsJson(const FleetStatus& status) {
  const auto held = [](const NodeStatus& node) {
    return JsonObject{
        {"node", node.name}, {"state", node.state}, {"reason", node.reason}, {"since", orNull(node.since)}};
  };
  const auto heldDevice = [&](const std::pair<std::string, NodeStatus>& one) {
    JsonObject fields = held(one.second);
    fields["device"] = one.first;
    return fields;
  };
  const auto gap = [](const Gap& one) { return JsonObject{{"what", one.what}, {"why", one.why}}; };
  return JsonObject{
      {"schema", "inquest.status/v1"},
      {"held", jsonArray(status.held, held)},
      {"held_devices", jsonArray(status.heldDevices, heldDevice)},
      {"would_hold", jsonArray(status.wouldHold, journalEntryJson)},
      {"silences", jsonArray(status.silences, [](const auto& one) { return silenceJson(one.first, one.second); })},
      {"journal", jsonArray(status.journal, journalEntryJson)},
      {"gaps", jsonArray(status.gaps, gap)}};
}

std::string statusAsText(const FleetStatus& status, TextStyle style) {
  constexpr size_t kMostEntries = 20;
  TextPage page(style);
  const size_t devices = status.heldDevices.size();
  page.write(fmt::format("Held out: {}{}", counted(status.held.size(), "node"),
                         devices == 0 ? "" : " and " + counted(devices, "device")),
             Ink::kBold)
      .endLine();
  const auto writeHeld = [&](const std::string& device, const NodeStatus& node) {
    page.tab(2)
        .write(fmt::format("{}  {}  {}  ", node.since ? dateAndClock(*node.since) : "", placeOf(node.name, device),
                           node.state))
        .wrap(node.reason)
        .endLine();
  };
  for (const NodeStatus& node : status.held) writeHeld({}, node);
  for (const auto& [device, node] : status.heldDevices) writeHeld(device, node);
  if (!status.wouldHold.empty()) page.paragraph().write("Would have been held out", Ink::kBold).endLine();
  for (const JournalEntry& entry : status.wouldHold) writeJournalEntry(page, entry);
  if (!status.silences.empty()) page.paragraph().write("Silenced", Ink::kBold).endLine();
  for (const auto& [node, silence] : status.silences) page.tab(2).wrap(describeSilence(node, silence)).endLine();
  // A step that ended has a later entry, which says more.
  std::vector<JournalEntry> entries;
  for (const JournalEntry& entry : status.journal) {
    std::erase_if(entries, [&](const JournalEntry& earlier) {
      return earlier.result == StepResult::kStarted && earlier.node == entry.node && earlier.key == entry.key;
    });
    entries.push_back(entry);
    if (!style.verbose && entries.size() > kMostEntries) entries.erase(entries.begin());
  }
  if (!entries.empty())
    page.paragraph()
        .write(entries.size() == kMostEntries ? "Journal (the latest; --verbose lists all)" : "Journal", Ink::kBold)
        .endLine();
  for (const JournalEntry& entry : entries) writeJournalEntry(page, entry);
  page.paragraph();
  for (const Gap& gap : status.gaps) page.write("Not seen  ", Ink::kYellow).wrap(gap.what + ": " + gap.why).endLine();
  return page.finish();
}

}  // namespace inquest
