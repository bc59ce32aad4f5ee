#include "readers/segment_builder.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

std::string namesOf(const Subject& who) {
  return fmt::format("{} {} {} {} {} {}", who.rank.value_or(-1), who.task.value_or(-1), who.localRank.value_or(-1),
                     who.pid.value_or(-1), who.node, who.pod);
}

}  // namespace

Advance SegmentBuilder::advanceAt(size_t index) const {
  const Sender sender = baselines_[index].sender;
  return progress_.advanceOf(sender.process, segment_.observations[index].who.rank, sender.labels);
}

bool SegmentBuilder::trainedSince(size_t index) const {
  return advanceAt(index).any >= baselines_[index].advance.any + Advance::kPerStep;
}

void SegmentBuilder::fold(size_t index, uint64_t count, uint64_t lastLine) {
  Observation& seen = segment_.observations[index];
  seen.count += count;
  seen.lastLine = std::max(seen.lastLine, lastLine);
}

bool SegmentBuilder::foldRepeat(const Rule& rule, Severity severity, Sender sender, uint64_t line) {
  const auto found = slots_.find({&rule, severity, sender.process, {}});
  if (found == slots_.end() || trainedSince(found->second.current)) return false;
  fold(found->second.current, 1, line);
  return true;
}

void SegmentBuilder::trimText(Observation& seen) {
  constexpr size_t kWholeOfOneRule = 8;
  if (countByRule_[seen.rule] < kWholeOfOneRule) {
    seen.text = shortened(seen.text, 2000);
    return;
  }
  seen.text = shortened(seen.text, 160);
  if (!seen.exception) return;
  seen.exception = {seen.exception->type, shortened(seen.exception->message, 160), seen.exception->frame, {}};
}

void SegmentBuilder::add(Observation seen, Sender sender) {
  const Rule& rule = *seen.rule;
  const bool isOver =
      rule.kind == Kind::kExit || rule.kind == Kind::kEnding || rule.kind == Kind::kCrash || rule.confirms;
  if (rule.role() != Role::kContext && seen.severity != Severity::kWarning) {
    hasEnded_ = hasEnded_ || isOver;
    hasFailed_ = hasFailed_ || isOver || seen.severity == Severity::kFatal;
  }
  if (rule.kind == Kind::kFinish) hasEnded_ = true;
  if (!seen.time.known()) seen.notBefore = segment_.lastTime;
  seen.lastLine = std::max(seen.lastLine, seen.line);

  // A labelled process is told apart by its labels; any other by what the line says of it.
  const bool unlabelled = sender.process == 0 || subjectOf(seen.fields) != Subject();
  Key key{&rule, seen.severity, sender.process, unlabelled && seen.who != Subject() ? namesOf(seen.who) : ""};
  if (rule.detector && seen.exception) std::get<std::string>(key) += seen.exception->type;
  const Baseline baseline{sender, progress_.advanceOf(sender.process, seen.who.rank, sender.labels)};

  const auto found = slots_.find(key);
  if (found != slots_.end()) {
    Slots& slots = found->second;
    if (!trainedSince(slots.current)) {
      fold(slots.current, seen.count, seen.lastLine);
      return;
    }
    if (slots.earlier) {
      const Observation& passed = segment_.observations[slots.current];
      fold(*slots.earlier, passed.count, passed.lastLine);
      baselines_[*slots.earlier] = std::exchange(baselines_[slots.current], baseline);
      trimText(seen);
      ++findings_;
      segment_.observations[slots.current] = std::move(seen);
      return;
    }
  }
  if (segment_.observations.size() == kMostObservations || countByRule_[&rule] == kMostOfOneRule) {
    ++dropped_;
    return;
  }
  const auto earlier = found == slots_.end() ? std::nullopt : std::optional(found->second.current);
  slots_[std::move(key)] = {segment_.observations.size(), earlier};
  trimText(seen);
  ++findings_;
  ++countByRule_[&rule];
  segment_.observations.push_back(std::move(seen));
  baselines_.push_back(baseline);
}

void SegmentBuilder::addPlacement(Placement placement) {
  if (segment_.placements.size() == kMostPlacements) return;
  const std::string names =
      fmt::format("{} {} {}", namesOf(placement.who), placement.device.pci, placement.groupSize.value_or(0));
  if (placementHashes_.insert(std::hash<std::string>()(names)).second)
    segment_.placements.push_back(std::move(placement));
}

void SegmentBuilder::passOver(uint64_t line) {
  constexpr size_t kRecent = 30;
  for (Observation& seen : std::span(segment_.observations).last(std::min(kRecent, segment_.observations.size()))) {
    if (seen.lastLine + kRecent >= line) ++seen.lastLine;
  }
}

void SegmentBuilder::noteTime(const LogTime& time) {
  if (!segment_.firstTime.known()) segment_.firstTime = time;
  segment_.lastTime = time;
}

Segment SegmentBuilder::finish(uint64_t lastLine) {
  for (size_t index = 0; index < segment_.observations.size(); ++index) {
    const Advance now = advanceAt(index);
    const Advance then = baselines_[index].advance;
    segment_.observations[index].advanceSince = {now.own - std::min(now.own, then.own), now.any - then.any};
  }
  if (auto streak = progress_.lastingNan()) {
    Observation& seen = segment_.observations.emplace_back();
    seen.rule = &rules_->require(kNanLossRule);
    seen.severity = Severity::kFatal;
    seen.who = std::move(streak->who);
    seen.text = std::move(streak->text);
    seen.line = seen.firstLine = streak->line;
    seen.lastLine = streak->lastLine;
    seen.count = streak->reports;
    seen.time = streak->time;
    if (streak->firstStep) seen.fields["step"] = std::to_string(*streak->firstStep);
  }
  std::ranges::stable_sort(segment_.observations, {}, &Observation::line);
  segment_.progress = progress_.summary();
  segment_.lastLine = lastLine;
  return std::move(segment_);
}

}  // namespace inquest
