#include "readers/progress_tracker.h"

#include <cmath>
#include <utility>

#include "base/text.h"

namespace inquest {
namespace {

constexpr uint64_t kWeightOfNanLoss = 10;
constexpr uint64_t kLastingNanWeight = 30;

}  // namespace

bool ProgressTracker::rewinds(const LogLine& line, const ProgressLine& progress) const {
  const auto found = tracks_.find(line.process());
  if (found == tracks_.end() || progress.otherWork || (!progress.step && !progress.epoch)) return false;
  const Track& track = found->second;
  if (progress.fromBar && progress.totalSteps != track.barTotal) return false;
  const Position& last = progress.fromBar ? track.bar : track.steps;
  return Position{progress.epoch.value_or(last.epoch), progress.step.value_or(last.step)} < last;
}

/// True while the process's numbers are not finite.
bool ProgressTracker::trackNan(Track& track, const LogLine& line, const ProgressLine& progress) {
  // Hugging Face's Trainer logs a NaN loss as 0, and Megatron leaves it out.
  const bool lossIsHidden = progress.loss ? *progress.loss == 0 : progress.lossScaleIsSpent;
  const bool lossIsNan = !std::isfinite(progress.loss.value_or(0)) || (lossIsHidden && progress.gradientIsNan);
  if (!lossIsNan && !progress.gradientIsNan) {
    const bool isPlaced = progress.step || progress.epoch;
    if (progress.loss && (isPlaced || !track.placesItsLosses)) {
      track.nan.reset();
      track.nanWeight = 0;
    }
    return track.nanWeight >= kWeightOfNanLoss;
  }
  if (!track.nan) {
    ++nanStreaks_;
    track.nan = std::make_unique<NanStreak>(
        NanStreak{line.subject(), shortened(line.message, 240), line.number, 0, 0, line.time, progress.step});
  }
  track.placesItsLosses = progress.step || progress.epoch;
  track.nan->lastLine = line.number;
  ++track.nan->reports;
  track.nanWeight += lossIsNan ? kWeightOfNanLoss : 1;
  return lossIsNan;
}

uint64_t ProgressTracker::moveBar(Track& track, const ProgressLine& progress) {
  const int64_t total = progress.totalSteps.value_or(0);
  const int64_t count = progress.step.value_or(0);
  // Of nested bars without names, the longest is the training's.
  if (progress.otherWork || (total < track.barTotal && !progress.epoch && !progress.loss)) {
    return count > std::exchange(track.otherCount, count) ? Advance::kPerBarUpdate : 0;
  }
  const Position position{progress.epoch.value_or(track.bar.epoch), count};
  track.barTotal = total;
  return position > std::exchange(track.bar, position) && count > 0 ? Advance::kPerBarUpdate : 0;
}

uint64_t ProgressTracker::moveSteps(Track& track, const ProgressLine& progress) {
  if (!progress.step) {
    track.steps.epoch = progress.epoch.value_or(track.steps.epoch);
    // A loss with no step or epoch beside it may be a closing average.
    return progress.epoch ? Advance::kPerStep : Advance::kPerBarUpdate;
  }
  const Position position{progress.epoch.value_or(track.steps.epoch), *progress.step};
  return position > std::exchange(track.steps, position) ? Advance::kPerStep : 0;
}

bool ProgressTracker::add(const LogLine& line, const ProgressLine& progress) {
  const size_t known = tracks_.size();
  Track& track = tracks_[known < kMostProcesses || tracks_.contains(line.process()) ? line.process() : 0];
  const uint64_t points = progress.fromBar ? moveBar(track, progress) : moveSteps(track, progress);
  // A bar repeats its last loss at every redraw.
  const bool isNan = (points != 0 || !progress.fromBar) && trackNan(track, line, progress);
  if (!isNan) track.advance += points;
  // Processes report in no fixed order, so the summary follows whichever is furthest.
  const Position position = progress.fromBar ? track.bar : track.steps;
  Position& furthest = progress.fromBar ? furthestBar_ : furthestSteps_;
  const bool leads =
      line.process() == leader_ || (position > furthest && !progress.otherWork) || track.advance > summary_.advance;
  if (leads) {
    leader_ = line.process();
    furthest = position;
    if (!progress.otherWork) noteLatest(track, progress);
  }
  if (leads && points > 0) {
    if (!isNan) summary_.advance += points;
    reportsSinceAnnouncement_ += points;
    isDiverging_ = isNan;
    summary_.line = line.number;
    if (line.time.known() && summary_.time.known())
      summary_.longestPause = std::max(summary_.longestPause, line.time.face - summary_.time.face);
    if (line.time.known()) summary_.time = line.time;
  }
  return tracks_.size() > known;
}

void ProgressTracker::noteLatest(const Track& track, const ProgressLine& progress) {
  if (progress.loss && (progress.step || progress.epoch || !track.placesItsLosses)) summary_.lastLoss = progress.loss;
  // A count that starts afresh in each epoch.
  if (progress.step && progress.totalSteps)
    summary_.stepsEpoch = progress.epoch > 0 && progress.fromBar ? progress.epoch : std::nullopt;
  if (progress.fromBar) {
    if (progress.step != track.bar.step || progress.step == 0) return;
    barStep_ = progress.step;
    if (!firstBarStep_) firstBarStep_ = barStep_;
  } else if (progress.step) {
    summary_.lastStep = progress.step;
    if (!summary_.firstStep) summary_.firstStep = progress.step;
    summary_.reachedTotal = progress.step == progress.totalSteps && !progress.epoch;
  }
  if (progress.stepSeconds) summary_.stepSeconds = progress.stepSeconds;
}

void ProgressTracker::addCheckpoint(Checkpoint checkpoint, bool complete) {
  const bool namesNone = !checkpoint.step && checkpoint.path.empty();
  const bool completesAnnounced =
      complete && announced_ && (namesNone || (checkpoint.path.empty() && checkpoint.step == announced_->step));
  if (announced_ && (completesAnnounced || reportsSinceAnnouncement_ >= Advance::kPerStep))
    summary_.checkpoint = announced_;
  announced_.reset();
  // Nobody wants to resume from weights that hold NaNs.
  if (completesAnnounced || isDiverging_) return;
  if (namesNone) checkpoint.step = summary_.lastStep ? summary_.lastStep : barStep_;
  (complete ? summary_.checkpoint : announced_) = std::move(checkpoint);
  reportsSinceAnnouncement_ = 0;
}

Advance ProgressTracker::advanceOf(uint64_t process, std::optional<int> rank, uint64_t labels) const {
  auto found = tracks_.find(process);
  if (found == tracks_.end() && (labels != 0 || rank == 0)) found = tracks_.find(labels);
  return {found == tracks_.end() ? 0 : found->second.advance, summary_.advance};
}

Progress ProgressTracker::summary() const {
  Progress progress = summary_;
  if (!progress.lastStep) progress.lastStep = barStep_;
  if (!progress.firstStep) progress.firstStep = firstBarStep_;
  if (announced_ && reportsSinceAnnouncement_ >= Advance::kPerStep) progress.checkpoint = announced_;
  return progress;
}

std::optional<NanStreak> ProgressTracker::lastingNan() const {
  const NanStreak* earliest = nullptr;
  for (const auto& [process, track] : tracks_) {
    if (track.nanWeight >= kLastingNanWeight &&
        (earliest == nullptr ||
         std::tie(track.nan->firstStep, track.nan->line) < std::tie(earliest->firstStep, earliest->line)))
      earliest = track.nan.get();
  }
  return earliest == nullptr ? std::nullopt : std::optional(*earliest);
}

}  // namespace inquest
