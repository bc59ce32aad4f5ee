#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/peer_groups.h"
#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

/// A stretch in which a rank was behind its peers.
struct Lag {
  const RankSignals* rank = nullptr;
  Stretch stretch;
  /// Its cells in the stretch, and those of them over the limit.
  double cells = 0;
  double slowCells = 0;
  double own = 0;
  double peers = 0;
  bool isFromStart = false;
};

Track ratiosTo(Cells own, Cells peers) {
  Track ratios(own.begin(), own.end());
  size_t cursor = 0;
  for (Cell& cell : ratios) {
    while (cursor + 1 < peers.size() && peers[cursor + 1].at - cell.at < cell.at - peers[cursor].at) ++cursor;
    cell.mean = peers[cursor].mean > 0 ? std::min(cell.mean / peers[cursor].mean, 1e6F) : 1;
  }
  return ratios;
}

double slowCellsIn(Cells ratios) {
  return static_cast<double>(std::ranges::count_if(ratios, [](const Cell& cell) { return cell.mean > kSlowRatio; }));
}

bool startsEarly(Cells cells, Stretch stretch) {
  return within(cells, stretch.before()).size() <= std::max<size_t>(4, cells.size() / 25);
}

/// Whether so many slow cells could come by chance somewhere among `cells`, at `rate` (a Chernoff bound).
bool couldBeChance(const Lag& lag, double rate, double cells) {
  constexpr double kRisk = 0.001;
  const double share = std::min(lag.slowCells / lag.cells, 0.999);
  if (share <= rate) return true;
  const double surprise = share * std::log(share / rate) + (1 - share) * std::log((1 - share) / (1 - rate));
  return lag.cells * surprise < std::log(cells / kRisk);
}

/// Seconds a step in phases for which the other ranks wait.
double asideOf(const RankSignals& rank, Stretch stretch) {
  const double steps = samplesIn(within(rank.own, stretch)) / rank.ownPerStep;
  double seconds = 0;
  for (const auto& [name, phase] : rank.phases) {
    if (!isOneOf(name, {"sync", "backward"})) seconds += sumOf(within(phase, stretch));
  }
  return meanOf(within(rank.data, stretch)) + (steps > 0 ? seconds / steps : 0);
}

/// A compute phase that includes the all-reduce is long on the ranks that wait, and short on the one they wait for.
bool isOnlyWaiting(const Signals& signals, const PeerGroup& group, const Lag& lag) {
  constexpr size_t kEnoughPeers = 15;
  std::vector<double> asides;
  std::vector<double> lows;
  // An odd stride, so as not to fall in step with a parallel layout.
  const size_t stride = (group.ranks.size() / kEnoughPeers) | 1U;
  for (size_t index = 0; index < group.ranks.size(); index += stride) {
    const RankSignals& peer = *group.ranks[index];
    const Cells cells = within(peer.own, lag.stretch);
    if (&peer == lag.rank || cells.empty()) continue;
    asides.push_back(asideOf(peer, lag.stretch));
    lows.push_back(nearest(cells, (lag.stretch.first + lag.stretch.last) / 2).low);
    if (group.ranks.size() <= 4 * kEnoughPeers) lows.back() = medianOf(cells, &Cell::low);
  }
  const double elsewhere = medianOf(asides) - asideOf(*lag.rank, lag.stretch);
  if ((signals.isOwnWholeStep ? std::abs(elsewhere) : elsewhere) > (lag.own - lag.peers) / 2) return true;
  // A wait now and then raises the mean. A slow rank is slow in its best steps too.
  return lows.empty() || medianOf(within(lag.rank->own, lag.stretch), &Cell::low) <= (1 + kMaterial) * medianOf(lows);
}

struct GroupLags {
  std::vector<Lag> lags;
  /// Where one rank stayed over its peers, for whatever reason.
  std::vector<Stretch> settled;
};

GroupLags lagsIn(const Signals& signals, const PeerGroup& group, Cells peers) {
  constexpr double kLeastShareOfStep = 0.05;
  GroupLags found;
  double cells = 0;
  double calmCells = 2;
  double strayCells = 1;
  for (const RankSignals* rank : group.ranks) {
    const Track ratios = ratiosTo(rank->own, peers);
    cells += static_cast<double>(ratios.size());
    calmCells += static_cast<double>(ratios.size());
    strayCells += slowCellsIn(ratios);
    for (const Stretch stretch : findExcesses(ratios, kSlowRatio)) {
      const Cells slow = within(ratios, stretch);
      const double own = medianOf(within(rank->own, stretch), &Cell::mean);
      const Lag lag{rank,
                    stretch,
                    static_cast<double>(slow.size()),
                    slowCellsIn(slow),
                    own,
                    own / std::max(medianOf(slow, &Cell::mean), 1.0),
                    startsEarly(ratios, stretch)};
      calmCells -= lag.cells;
      strayCells -= lag.slowCells;
      found.lags.push_back(lag);
    }
  }
  std::erase_if(found.lags, [&](const Lag& lag) { return couldBeChance(lag, strayCells / calmCells, cells); });
  found.settled.reserve(found.lags.size());
  for (const Lag& lag : found.lags) found.settled.push_back(lag.stretch);
  std::erase_if(found.lags, [&](const Lag& lag) {
    return !signals.lasts(lag.stretch, 3, 0.1) ||
           lag.own - lag.peers < kLeastShareOfStep * signals.paceIn(lag.stretch) || isOnlyWaiting(signals, group, lag);
  });
  return found;
}

Lead changingLead(Stretch stretch, bool isFromStart, double slowest, double peers) {
  return {SlowCause::kImbalance, stretch, isFromStart,
          fmt::format("The slowest rank's compute took {} a step, against {} on its peers, and which rank it was kept "
                      "changing. That points to the work, and to no device.",
                      inSeconds(slowest), inSeconds(peers)),
          "Log each rank's tokens or examples a step beside its compute time, and look for garbage collection in a "
          "profile."};
}

/// Some rank is slow at nearly every step, and none at most of them.
std::optional<Lead> changingStraggler(const Signals& signals, const Spread& spread, std::span<const Stretch> settled) {
  constexpr size_t kLeastCells = 30;
  // Among many ranks, the operating system delays one or another by some milliseconds at every step.
  constexpr double kLeastSeconds = 0.025;
  const Track ratios = without(ratiosTo(spread.highest, spread.peers), settled);
  for (const Stretch stretch : findExcesses(ratios, kSlowRatio)) {
    const Cells cells = within(ratios, stretch);
    if (cells.size() < kLeastCells || slowCellsIn(cells) < 0.9 * static_cast<double>(cells.size())) continue;
    const Cells highest = within(spread.highest, stretch);
    const auto first = static_cast<size_t>(highest.data() - spread.highest.data());
    std::map<size_t, size_t> turns;
    size_t mostTurns = 0;
    for (const size_t who : std::span(spread.who).subspan(first, highest.size()))
      mostTurns = std::max(mostTurns, ++turns[who]);
    const double slowest = medianOf(highest, &Cell::mean);
    const double peers = medianOf(within(spread.peers, stretch), &Cell::mean);
    if (3 * mostTurns <= 2 * highest.size() &&
        slowest - peers >= std::max(kLeastSeconds, kMaterial * signals.paceIn(stretch)))
      return changingLead(stretch, startsEarly(ratios, stretch), slowest, peers);
  }
  return std::nullopt;
}

/// Ranks that were slow in much the same stretch, under the longest of their lags.
struct LagTogether {
  Lag longest;
  std::set<int> ranks;
  std::set<std::string> nodes;
};

std::vector<LagTogether> gatherLags(std::vector<Lag> lags) {
  constexpr size_t kEnough = 64;
  std::ranges::stable_sort(lags, std::greater(), [](const Lag& lag) { return lag.stretch.length(); });
  std::vector<LagTogether> sets;
  for (const Lag& lag : lags) {
    auto set = std::ranges::find_if(sets, [&](const LagTogether& other) {
      return 2 * other.longest.stretch.overlap(lag.stretch) > other.longest.stretch.length();
    });
    if (set == sets.end() && sets.size() == kEnough) continue;
    if (set == sets.end()) set = sets.insert(set, {lag});
    set->ranks.insert(lag.rank->rank);
    set->nodes.insert(lag.rank->node);
  }
  std::ranges::sort(sets, {}, [](const LagTogether& set) { return set.longest.stretch.first; });
  return sets;
}

Lead slowRankLead(const Signals& signals, const LagTogether& set) {
  const Lag& lag = set.longest;
  Lead lead{SlowCause::kRank, lag.stretch, lag.isFromStart};
  lead.ranks.assign(set.ranks.begin(), set.ranks.end());
  if (set.nodes.size() == 1) lead.node = lag.rank->node;
  const bool isAlone = lead.ranks.size() == 1;
  lead.evidence =
      fmt::format("{} on {}{} took {:.1f} times as long as on {} peers: {} against {}{}.",
                  signals.isOwnWholeStep ? "A step" : "Compute", nameRanks(lead.ranks),
                  lead.node.empty() ? "" : " (" + lead.node + ")", lag.own / lag.peers, isAlone ? "its" : "their",
                  inSeconds(lag.own), inSeconds(lag.peers), isAlone ? "" : fmt::format(" for rank {}", lag.rank->rank));
  if (auto trouble = gpuTroubleIn(signals, lead, lag.own / lag.peers)) return std::move(*trouble);
  if (const auto gpus = gpusOfRank(signals, lag.rank->rank); isAlone && gpus.size() == 1)
    lead.device = gpus.front()->used.device;
  lead.confirm = fmt::format(
      "Record the same steps on rank {} and on a peer with torch.profiler. The same kernels taking longer point to its "
      "device; more kernels, or gaps between them, point to its work or its host.",
      lag.rank->rank);
  return lead;
}

/// Slow ranks that relieve one another are one finding about the work.
void joinRelays(std::vector<Lead>& leads) {
  constexpr int kLeastHandovers = 3;
  std::optional<Stretch> whole;
  const Lead* previous = nullptr;
  bool isFromStart = false;
  int handovers = 0;
  int covered = 0;
  for (const Lead& lead : leads) {
    if (lead.cause != SlowCause::kRank) continue;
    if (previous != nullptr && previous->ranks != lead.ranks &&
        2 * previous->stretch.overlap(lead.stretch) < lead.stretch.length())
      ++handovers;
    whole = lead.stretch.joined(whole.value_or(lead.stretch));
    covered += lead.stretch.length();
    isFromStart |= lead.isFromStart;
    previous = &lead;
  }
  if (handovers < kLeastHandovers || 2 * covered < whole->length()) return;
  std::erase_if(leads, [](const Lead& lead) { return lead.cause == SlowCause::kRank; });
  leads.push_back(changingLead(*whole, isFromStart, 0, 0));
  leads.back().evidence = fmt::format(
      "One rank or another was slower than its peers, and which it was changed {} times. That points to the work, and "
      "to no device.",
      handovers);
}

}  // namespace

std::vector<Lead> findStragglers(const Signals& signals) {
  const std::vector<PeerGroup> groups = peerGroupsOf(signals);
  std::vector<Lag> lags;
  std::optional<Lead> uneven = findHeavyStage(signals, groups);
  for (const PeerGroup& group : groups) {
    if (group.ranks.size() < 2) continue;
    std::vector<const Track*> tracks;
    tracks.reserve(group.ranks.size());
    for (const RankSignals* rank : group.ranks) tracks.push_back(&rank->own);
    const Spread spread = spreadOf(tracks);
    const GroupLags found = lagsIn(signals, group, spread.peers);
    lags.insert(lags.end(), found.lags.begin(), found.lags.end());
    if (!uneven) uneven = changingStraggler(signals, spread, found.settled);
  }
  std::vector<Lead> leads;
  for (const LagTogether& set : gatherLags(std::move(lags))) leads.push_back(slowRankLead(signals, set));
  joinRelays(leads);
  if (uneven) leads.push_back(std::move(*uneven));
  return leads;
}

}  // namespace inquest::slow
