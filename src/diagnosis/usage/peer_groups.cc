#include "diagnosis/usage/peer_groups.h"

#include <fmt/format.h>

#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

/// One block of ranks, or equal blocks at equal distances: what one coordinate of a parallel layout selects.
bool isLaidOutAsStage(const std::vector<size_t>& positions, size_t total) {
  if (positions.size() < 2) return false;
  size_t block = 1;
  while (block < positions.size() && positions[block] == positions.front() + block) ++block;
  if (block == positions.size()) return true;
  const size_t period = positions[block] - positions.front();
  if (total % period != 0 || positions.size() != total / period * block) return false;
  for (size_t index = block; index < positions.size(); ++index) {
    if (positions[index] != positions[index - block] + period) return false;
  }
  return true;
}

/// Its level early in the run, so that ranks that fall behind later are not taken for a stage.
double earlyLevelOf(const RankSignals& rank) {
  constexpr size_t kLeastCells = 30;
  return typicalOf(Cells(rank.own).first(std::min(rank.own.size(), std::max(kLeastCells, rank.own.size() / 8))));
}

std::vector<PeerGroup> splitByLevel(const PeerGroup& all) {
  std::vector<double> levels;
  levels.reserve(all.ranks.size());
  for (const RankSignals* rank : all.ranks) levels.push_back(earlyLevelOf(*rank));
  std::vector<double> sorted = levels;
  std::ranges::sort(sorted);
  for (size_t cut = 1; cut < sorted.size(); ++cut) {
    if (sorted[cut] <= (1 + kMaterial) * sorted[cut - 1]) continue;
    std::vector<PeerGroup> groups(2);
    std::vector<size_t> positions;
    for (size_t index = 0; index < levels.size(); ++index) {
      const bool isSlow = levels[index] >= sorted[cut];
      groups[isSlow ? 1 : 0].ranks.push_back(all.ranks[index]);
      if (isSlow) positions.push_back(index);
    }
    // One fast rank is no stage: it is the one that the others wait for.
    if (cut > 1 && isLaidOutAsStage(positions, levels.size())) return groups;
  }
  return {all};
}

/// The lower median, so that one slow rank of two does not make a slow stage.
double levelOf(const PeerGroup& group, Track RankSignals::* track) {
  std::vector<double> levels;
  levels.reserve(group.ranks.size());
  for (const RankSignals* rank : group.ranks) levels.push_back(typicalOf(rank->*track));
  std::ranges::sort(levels);
  return levels[(levels.size() - 1) / 2];
}

}  // namespace

std::vector<PeerGroup> peerGroupsOf(const Signals& signals) {
  std::map<std::optional<int>, PeerGroup> byStage;
  for (const RankSignals& rank : signals.ranks) {
    if (rank.rank < 0 || rank.own.empty()) continue;
    const auto named = signals.stages.find(rank.rank);
    const auto stage = named == signals.stages.end() ? std::nullopt : std::optional(named->second);
    byStage[stage].stage = stage;
    byStage[stage].ranks.push_back(&rank);
  }
  if (byStage.size() == 1 && !byStage.begin()->first) return splitByLevel(byStage.begin()->second);
  std::vector<PeerGroup> groups;
  groups.reserve(byStage.size());
  for (auto& [stage, group] : byStage) groups.push_back(std::move(group));
  return groups;
}

std::optional<Lead> findHeavyStage(const Signals& signals, const std::vector<PeerGroup>& groups) {
  constexpr double kLeastSamples = 10;
  if (groups.size() < 2) return std::nullopt;
  std::vector<double> levels;
  levels.reserve(groups.size());
  for (const PeerGroup& group : groups) levels.push_back(levelOf(group, &RankSignals::own));
  const auto top = std::ranges::max_element(levels);
  const PeerGroup& heavy = groups[static_cast<size_t>(top - levels.begin())];
  const double level = *top;
  levels.erase(top);
  const double usual = medianOf(levels);
  // Where compute includes the all-reduce, it also holds the wait for other ranks' data.
  double longestWait = 0;
  for (const RankSignals& rank : signals.ranks)
    longestWait = std::max({longestWait, typicalOf(rank.data), meanOf(rank.data)});
  const double excess = level - usual - (longestWait - levelOf(heavy, &RankSignals::data));
  if (level <= kSlowRatio * usual || excess < kMaterial * typicalOf(signals.pace)) return std::nullopt;
  if (samplesIn(heavy.ranks.front()->own) < kLeastSamples) return std::nullopt;
  std::vector<int> ranks;
  ranks.reserve(heavy.ranks.size());
  for (const RankSignals* rank : heavy.ranks) ranks.push_back(rank->rank);
  return Lead{SlowCause::kImbalance, extentOf(signals.pace), true,
              fmt::format("Compute took {} a step on {}, against {} on the others. When a whole {} is slow, it usually "
                          "has more work.",
                          inSeconds(level),
                          heavy.stage ? fmt::format("stage {} ({})", *heavy.stage, nameRanks(ranks)) : nameRanks(ranks),
                          inSeconds(usual), heavy.stage ? "stage" : "block of ranks"),
              fmt::format("Record a step of rank {} and of a faster rank with torch.profiler: more or larger kernels "
                          "mean that the model is split unevenly.",
                          ranks.front())};
}

}  // namespace inquest::slow
