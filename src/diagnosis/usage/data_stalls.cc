#include <fmt/format.h>

#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

struct Waits {
  double longest = 0;
  double usual = 0;
  /// Those that waited at least half as long as the longest, unless that is most of them.
  std::vector<const RankSignals*> ranks;
};

/// Each rank's wait in `stretch`, less that in `calm`.
Waits waitsIn(const Signals& signals, Stretch stretch, std::optional<Stretch> calm) {
  std::vector<const RankSignals*> ranks;
  std::vector<double> seconds;
  for (const RankSignals& rank : signals.ranks) {
    const Cells cells = within(rank.data, stretch);
    if (cells.empty() || (calm && within(rank.data, *calm).empty())) continue;
    ranks.push_back(&rank);
    seconds.push_back(typicalOf(cells) - (calm ? typicalOf(within(rank.data, *calm)) : 0));
  }
  if (ranks.empty()) return {};
  Waits waits{std::ranges::max(seconds)};
  std::vector<double> others;
  for (size_t index = 0; index < ranks.size(); ++index) {
    if (seconds[index] >= waits.longest / 2) {
      waits.ranks.push_back(ranks[index]);
    } else {
      others.push_back(seconds[index]);
    }
  }
  if (2 * waits.ranks.size() > ranks.size()) waits.ranks.clear();
  waits.usual = medianOf(waits.ranks.empty() ? seconds : others);
  return waits;
}

Lead dataLead(Stretch stretch, const Waits& waits) {
  Lead lead{SlowCause::kData, stretch};
  for (const RankSignals* rank : waits.ranks) {
    if (rank->rank < 0) continue;
    lead.node = lead.ranks.empty() || lead.node == rank->node ? rank->node : "";
    lead.ranks.push_back(rank->rank);
  }
  lead.confirm = fmt::format(
      "Record a few steps{} with torch.profiler: the GPU should be idle during the DataLoader's __next__. "
      "`py-spy dump` on a loader worker shows what it waits for.",
      lead.ranks.empty() ? "" : fmt::format(" of rank {}", lead.ranks.front()));
  return lead;
}

std::string onRanksOf(const Lead& lead) { return lead.ranks.empty() ? "" : " on " + nameRanks(lead.ranks); }

std::optional<Lead> standingDataWait(const Signals& signals, Cells waiting, Stretch stretch) {
  constexpr double kLargeShare = 0.3;
  constexpr double kLargeShareOverPeers = 0.2;
  constexpr double kLeastSamples = 20;
  const double pace = signals.paceIn(stretch);
  const Waits waits = waitsIn(signals, stretch, std::nullopt);
  const double wait = waits.ranks.empty() ? waits.usual : waits.longest;
  const bool isLarge = wait >= kLargeShare * pace || wait - waits.usual >= kLargeShareOverPeers * pace;
  if (!isLarge || pace <= 0 || samplesIn(within(waiting, stretch)) < kLeastSamples) return std::nullopt;
  Lead lead = dataLead(stretch, waits);
  lead.isFromStart = true;
  lead.evidence = fmt::format("Waiting for data took {} a step{} from the start, against a step time of {}.",
                              inSeconds(wait), onRanksOf(lead), inSeconds(pace));
  return lead;
}

}  // namespace

std::optional<Lead> dataStallIn(const Signals& signals, Stretch stretch, Stretch calm, double leastRise) {
  const Waits waits = waitsIn(signals, stretch, calm);
  if (waits.longest <= leastRise) return std::nullopt;
  Lead lead = dataLead(stretch, waits);
  lead.evidence = fmt::format("Waiting for data rose by {} a step{} in the same stretch.",
                              inSeconds(waits.ranks.empty() ? waits.usual : waits.longest), onRanksOf(lead));
  return lead;
}

std::vector<Lead> findDataStalls(const Signals& signals) {
  std::vector<const Track*> tracks;
  for (const RankSignals& rank : signals.ranks) {
    if (!rank.data.empty()) tracks.push_back(&rank.data);
  }
  if (tracks.empty()) return {};
  // Every rank waits for the one that waited longest.
  const Track waiting = spreadOf(tracks).highest;
  const double leastPace = std::min(typicalOf(signals.pace), medianOf(signals.pace, &Cell::mean));
  std::vector<Lead> leads;
  Stretch calm = extentOf(waiting);
  for (const Stretch stretch : findRises(waiting, kMaterial * leastPace / 2)) {
    // With no steps in it, the stretch is an evaluation.
    if (!signals.lasts(stretch, 3, 0.1) || within(signals.pace, stretch).size() < 2) continue;
    const Stretch before = leads.empty() ? Stretch{calm.first, stretch.first - 1} : calm;
    auto lead = dataStallIn(signals, stretch, before, kMaterial * signals.paceIn(before));
    if (!lead) continue;
    calm = before;
    leads.push_back(std::move(*lead));
  }
  if (auto standing = standingDataWait(signals, waiting, calm)) leads.push_back(std::move(*standing));
  return leads;
}

}  // namespace inquest::slow
