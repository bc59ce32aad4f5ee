#include <cmath>

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

/// Scheduling alone delays a quick write by tens of milliseconds, and now and then by more.
constexpr double kLeastWriteDelay = 0.1;
constexpr double kLeastLoneWriteDelay = 0.75;

/// The checkpoints of the rank that spent longest on them, without those after the last step, which slow no step.
Cells writesOf(const Signals& signals) {
  Cells longest;
  double mostSeconds = 0;
  for (const RankSignals& rank : signals.ranks) {
    const auto phase = rank.phases.find("checkpoint");
    if (phase == rank.phases.end() || sumOf(phase->second) <= mostSeconds) continue;
    longest = phase->second;
    mostSeconds = sumOf(longest);
  }
  const int lastStep = std::max(signals.pace.back().at, signals.step.empty() ? 0 : signals.step.back().at);
  return within(longest, {0, lastStep - 1});
}

Lead checkpointLead(Stretch stretch, std::string evidence) {
  return {SlowCause::kCheckpoint, stretch, false, std::move(evidence),
          "Run `py-spy dump` on the writing rank during a checkpoint, to tell serialising from writing, and time a "
          "write of the same size to the same folder."};
}

/// From the start of the first write to the step that follows the last.
Stretch stretchOfWrites(const Signals& signals, Cells writes) {
  const double buckets = std::min<double>(writes.front().high / signals.grid.seconds(1), writes.front().at);
  const Cells after = within(signals.pace, {writes.back().at + 1});
  return {writes.front().at - static_cast<int>(std::lround(buckets)),
          after.empty() ? writes.back().at : after.front().at};
}

std::optional<Lead> slowWrites(const Signals& signals, Cells slow, int previous, double usual) {
  const double count = samplesIn(slow);
  const double lost = sumOf(slow) - usual * count;
  if (lost < kMaterial * (signals.grid.seconds(slow.back().at - previous) - lost)) return std::nullopt;
  const double runSeconds = signals.grid.seconds(extentOf(signals.pace).length());
  const bool isLone = count < 3 && lost < std::max(kLeastLoneWriteDelay, 0.02 * runSeconds);
  if (isLone) return std::nullopt;
  return checkpointLead(stretchOfWrites(signals, slow),
                        fmt::format("{} in the same stretch took {}{}, against {} before.",
                                    counted(static_cast<size_t>(count), "checkpoint"), inSeconds(meanOf(slow)),
                                    count > 1 ? " each" : "", inSeconds(usual)));
}

std::optional<Lead> standingWrites(const Signals& signals, Cells writes, Stretch stretch) {
  const double count = samplesIn(writes);
  // The first write often pays for imports and folders.
  const double each = medianOf(writes.size() > 1 ? writes.subspan(1) : writes, &Cell::mean);
  const double share = each * count / signals.grid.seconds(std::max(stretch.length(), 1));
  if (each < (count < 3 ? kLeastLoneWriteDelay : kLeastWriteDelay) || share < kMaterial) return std::nullopt;
  Lead lead = checkpointLead(
      stretch, fmt::format("Checkpoints took {} of the time from the start: {} of {}{}.",
                           formatQuantity(std::min(share, 1.0), "share"), counted(static_cast<size_t>(count), "write"),
                           inSeconds(each), count > 1 ? " each" : ""));
  lead.isFromStart = true;
  return lead;
}

}  // namespace

std::optional<Lead> checkpointsIn(const Signals& signals, Stretch stretch, Stretch calm, double leastShare) {
  const Cells writes = writesOf(signals);
  const auto shareOf = [&](Stretch part) {
    return std::min(1.0, sumOf(within(writes, part)) / signals.grid.seconds(std::max(part.length(), 1)));
  };
  if (shareOf(stretch) - shareOf(calm) <= leastShare) return std::nullopt;
  return checkpointLead(stretch,
                        fmt::format("Checkpoints took {} of the time in the same stretch, against {} before.",
                                    formatQuantity(shareOf(stretch), "share"), formatQuantity(shareOf(calm), "share")));
}

std::vector<Lead> findSlowCheckpoints(const Signals& signals) {
  const Cells writes = writesOf(signals);
  if (writes.empty()) return {};
  std::vector<Lead> leads;
  Track calm = {writes.front()};
  for (size_t first = 1; first < writes.size(); ++first) {
    const double usual = medianOf(calm, &Cell::mean);
    const double limit = std::max(1.5 * usual, usual + kLeastWriteDelay);
    size_t end = first;
    while (end < writes.size() && writes[end].mean > limit) ++end;
    if (end == first) {
      calm.push_back(writes[first]);
      continue;
    }
    if (auto lead = slowWrites(signals, writes.subspan(first, end - first), writes[first - 1].at, usual))
      leads.push_back(std::move(*lead));
    first = end - 1;
  }
  Stretch start = extentOf(signals.pace);
  if (!leads.empty()) start.last = leads.front().stretch.first - 1;
  const Cells early = within(writes, {0, start.last});
  if (!leads.empty() && early.size() < 2) return leads;
  if (auto standing = standingWrites(signals, early, start)) leads.push_back(std::move(*standing));
  return leads;
}

}  // namespace inquest::slow
