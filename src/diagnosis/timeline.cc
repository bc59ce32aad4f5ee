#include "diagnosis/timeline.h"

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/wording.h"

namespace inquest {
namespace {

/// The events that say the same thing.
struct Repeats {
  const Event* first = nullptr;
  std::set<int> ranks;
  uint64_t count = 0;
};

template <typename Accepts>
std::vector<Repeats> collapse(const Attempt& attempt, const Event* keptFirst, Accepts accepts) {
  std::vector<Repeats> groups;
  std::map<std::pair<const Rule*, std::string>, size_t> indexOf;
  for (const Event& event : attempt.events) {
    if (!accepts(event)) continue;
    // Each layer of launchers reports the same exit in its own words.
    const bool isClearingUp =
        event.stands() && (event.kind == Kind::kExit || event.kind == Kind::kTeardown || event.kind == Kind::kCrash) &&
        (keptFirst == nullptr || event.rule != keptFirst->rule);
    const std::string type = event.isUnknownException() ? event.seen->exception->type : "";
    const auto [entry, isNew] = indexOf.emplace(std::pair(isClearingUp ? nullptr : event.rule, type), groups.size());
    if (isNew) groups.push_back({&event, {}, 0});
    Repeats& group = groups[entry->second];
    if (&event == keptFirst || (group.first != keptFirst && precedes(event, *group.first))) group.first = &event;
    if (event.who.rank) group.ranks.insert(*event.who.rank);
    group.count += event.seen->count;
  }
  return groups;
}

std::string textOf(const Event& event, bool isCause) {
  if (isCause || event.role() == Role::kCause || event.kind == Kind::kExit || event.log->flight) return gistOf(event);
  const std::string operation = fieldOf(event.seen->fields, "op");
  return event.kind == Kind::kTimeout && !operation.empty() ? "Timed out in " + operation : gistOf(event);
}

TimelineEntry progressEntry(const Attempt& attempt) {
  const Progress& progress = attempt.progress;
  std::string text = "Last progress";
  if (progress.lastStep) text += ": step " + withThousands(*progress.lastStep);
  if (progress.lastLoss) text += fmt::format("{} loss {:.4g}", progress.lastStep ? "," : ":", *progress.lastLoss);
  return {attempt.progressTime, Role::kContext, {}, text, 1, {attempt.progressLog->source, progress.line}};
}

}  // namespace

std::vector<TimelineEntry> timelineOf(const Attempt& attempt, const Event* cause) {
  std::vector<TimelineEntry> timeline;
  if (attempt.progress.line != 0) timeline.push_back(progressEntry(attempt));
  if (const Event* finish = attempt.finish)
    timeline.push_back({finish->time, Role::kContext, {}, gistOf(*finish), 1, finish->at()});
  auto groups = collapse(attempt, cause, [&](const Event& event) { return event.stands() || &event == cause; });
  std::ranges::stable_partition(groups, [&](const Repeats& group) { return group.first == cause; });
  groups.resize(std::min(groups.size(), kLongestList));
  for (const Repeats& group : groups) {
    const Event& event = *group.first;
    const bool isCause = &event == cause && event.role() == Role::kCause;
    const std::string who = group.ranks.size() > 1 ? counted(group.ranks.size(), "rank") : nameOf(event.who);
    timeline.push_back({event.time, isCause ? Role::kCause : Role::kConsequence, who, textOf(event, isCause),
                        group.count, event.at()});
  }
  return timeline;
}

TimelineEntry entryOf(const NodeFault& fault) {
  const std::string who = fault.who.node.empty() ? fault.device.pci : fault.who.node;
  return {fault.time, fault.role(), who, gistOf(fault), fault.seen->count, fault.at()};
}

std::vector<TimelineEntry> timelineOf(const NodeEvidence& node) {
  std::vector<TimelineEntry> timeline;
  std::map<std::tuple<const Rule*, std::string, std::string>, size_t> indexOf;
  for (const NodeFault& fault : node.faults) {
    const auto [entry, isNew] =
        indexOf.emplace(std::tuple(fault.seen->rule, fault.who.node, fault.device.pci), timeline.size());
    if (isNew) {
      timeline.push_back(entryOf(fault));
    } else {
      timeline[entry->second].count += fault.seen->count;
    }
  }
  timeline.resize(std::min(timeline.size(), kLongestList));
  std::ranges::stable_sort(timeline, {},
                           [](const TimelineEntry& entry) { return std::tie(entry.at.source, entry.at.line); });
  return timeline;
}

void addNotes(Report& report, const Attempt& attempt, const Event* cause) {
  const auto isNoteworthy = [&](const Event& event) {
    if (event.stands() || event.role() == Role::kContext ||
        (cause != nullptr && event.rule == cause->rule && !event.isUnknownException()))
      return false;
    if (&event == cause) return false;
    return event.rule->advisory ||
           (event.kind != Kind::kHint && (event.seen->severity != Severity::kWarning || !event.isUnknownException()));
  };
  for (const Repeats& group : collapse(attempt, nullptr, isNoteworthy)) {
    const Event& event = *group.first;
    const bool isAdvisory = event.rule->advisory || domainOf(event.cause()) == Domain::kHardware;
    std::vector<Note>& notes = isAdvisory ? report.advisories : report.ruledOut;
    std::string text = event.kind == Kind::kHint ? event.rule->title : gistOf(event);
    if (group.count > 1) text += fmt::format(" ({} times)", withThousands(static_cast<int64_t>(group.count)));
    if (notes.size() < kLongestList)
      notes.push_back(
          {text, isAdvisory ? event.rule->explanation : whyRuledOut(event), event.who.node, {}, event.at()});
  }
}

}  // namespace inquest
