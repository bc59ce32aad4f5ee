#include "diagnosis/usage/signals.h"

#include <cmath>

#include "base/quantity.h"
#include "base/text.h"

namespace inquest::slow {
namespace {

constexpr std::string_view kPhasePrefix = "phase.";

/// Steps between two cells of the step counter. It goes back when a run resumes.
double stepsBetween(const Cell& earlier, const Cell& later) { return std::max(0.0F, later.high - earlier.high); }

/// Step time from how fast something recurs, over pieces long enough that the grid adds little error.
Track paceFromCadence(Cells cells, const Grid& grid, bool isCounter) {
  constexpr int kLeast = 20;
  Track pace;
  double steps = 0;
  double samples = 0;
  for (size_t index = 1, start = 0; index + 1 < cells.size(); ++index) {
    steps += isCounter ? stepsBetween(cells[index - 1], cells[index]) : cells[index].count;
    samples += cells[index].count;
    const int buckets = cells[index].at - cells[start].at;
    if (steps < 1 || (samples < kLeast && buckets < kLeast)) continue;
    const auto seconds = static_cast<float>(grid.seconds(buckets) / steps);
    pace.push_back({cells[index].at, seconds, seconds, seconds, static_cast<float>(samples)});
    start = index;
    steps = samples = 0;
  }
  return pace;
}

double stepsTaken(const Signals& signals) {
  if (signals.step.empty()) {
    const double pace = meanOf(signals.pace);
    return pace > 0 ? signals.grid.seconds(extentOf(signals.pace).length()) / pace : 0;
  }
  double steps = signals.step.front().high - signals.step.front().low + 1;
  for (size_t index = 1; index < signals.step.size(); ++index)
    steps += stepsBetween(signals.step[index - 1], signals.step[index]);
  return steps;
}

/// With gradient accumulation a phase comes several times a step, and some come once an epoch.
double occurrencesPerStep(Cells phase, double steps) {
  const double ratio = steps >= 1 ? std::min(samplesIn(phase) / steps, 1e4) : 1;
  return ratio < 0.5 ? ratio : std::round(ratio);
}

Track takePerStep(RankSignals& rank, const std::string& name, double steps) {
  auto entry = rank.phases.extract(name);
  if (entry.empty()) return {};
  const auto factor = static_cast<float>(occurrencesPerStep(entry.mapped(), steps));
  for (Cell& cell : entry.mapped())
    cell = {cell.at, cell.mean * factor, cell.low * factor, cell.high * factor, cell.count};
  return std::move(entry.mapped());
}

void settlePhases(RankSignals& rank, double steps) {
  if (Track data = takePerStep(rank, "data", steps); !data.empty()) rank.data = std::move(data);
  rank.own = takePerStep(rank, "compute", steps);
  Track forward = takePerStep(rank, "forward", steps);
  if (forward.size() > rank.own.size()) std::swap(forward, rank.own);
  rank.ownPerStep = rank.own.empty() ? 1 : occurrencesPerStep(rank.own, steps);
  if (forward.empty()) return;
  for (Cell& cell : rank.own) {
    const Cell& more = nearest(forward, cell.at);
    cell = {cell.at, cell.mean + more.mean, cell.low + more.low, cell.high + more.high, cell.count};
  }
}

Track GpuSignals::* gpuTrackFor(std::string_view metric) {
  if (metric == "gpu_clock") return &GpuSignals::clock;
  if (metric == "gpu_throttled") return &GpuSignals::throttled;
  if (metric == "gpu_power_capped") return &GpuSignals::capped;
  if (metric == "gpu_power") return &GpuSignals::power;
  return metric == "gpu_link_width" ? &GpuSignals::link : nullptr;
}

std::vector<GpuSignals> gpusOf(const Usage& usage, const Grid& grid) {
  std::map<std::pair<std::string, std::string>, GpuSignals> byKey;
  for (const UsedDevice& used : usage.devices) byKey[{used.node, deviceKey(used.device)}].used = used;
  for (const Series& series : usage.series) {
    const auto track = gpuTrackFor(series.key.metric);
    if (track == nullptr) continue;
    const auto [entry, isNew] = byKey.try_emplace({series.key.node, series.key.device});
    if (isNew) entry->second.used = {series.key.node, deviceOfPluginId(series.key.device), true};
    poolInto(entry->second.*track, grid.trackOf(series));
  }
  std::vector<GpuSignals> gpus;
  for (auto& [key, gpu] : byKey) {
    if (gpu.used.isHeld || !gpu.used.ranks.empty()) gpus.push_back(std::move(gpu));
  }
  return gpus;
}

/// What the ranks logged themselves is exact, so what was read from the output is only a fallback.
Track pooledOverRanks(const std::map<int, Track>& byRank) {
  std::vector<const Track*> tracks;
  for (const auto& [rank, track] : byRank) {
    if (rank >= 0 || byRank.size() == 1) tracks.push_back(&track);
  }
  return pooled(tracks);
}

Track paceFromPhases(const std::map<int, RankSignals>& byRank, const Grid& grid) {
  for (const std::string_view name : {"compute", "forward", "data"}) {
    for (const auto& [number, rank] : byRank) {
      const auto phase = rank.phases.find(name);
      if (phase != rank.phases.end()) return paceFromCadence(phase->second, grid, false);
    }
  }
  return {};
}

}  // namespace

Signals::Signals(const Usage& usage) : grid(usage), stages(usage.stages), gpus(gpusOf(usage, grid)) {
  std::map<int, RankSignals> byRank;
  std::map<int, Track> stepTimes;
  std::map<int, Track> counters;
  for (const Series& series : usage.series) {
    const std::string& metric = series.key.metric;
    if (!metric.starts_with(kPhasePrefix) && !isOneOf(metric, {"step", "step_time", "input_wait"})) continue;
    Track track = grid.trackOf(series);
    if (track.empty()) continue;
    const int number = std::max(series.key.rank, -1);
    RankSignals& rank = byRank[number];
    // A rank that moved between attempts has no one node.
    rank.node = rank.rank != number || rank.node == series.key.node ? series.key.node : "";
    rank.rank = number;
    if (metric == "step") {
      poolInto(counters[number], std::move(track));
    } else if (metric == "step_time") {
      poolInto(stepTimes[number], std::move(track));
    } else {
      poolInto(metric == "input_wait" ? rank.data : rank.phases[metric.substr(kPhasePrefix.size())], std::move(track));
    }
  }
  for (auto& [number, counter] : counters) {
    if (counter.size() >= step.size()) step = std::move(counter);
  }
  pace = pooledOverRanks(stepTimes);
  if (pace.empty()) pace = paceFromCadence(step, grid, true);
  if (pace.empty()) pace = paceFromPhases(byRank, grid);

  const double steps = stepsTaken(*this);
  ranks.reserve(byRank.size());
  for (auto& [number, rank] : byRank) {
    settlePhases(rank, steps);
    ranks.push_back(std::move(rank));
  }
  isOwnWholeStep = std::ranges::all_of(ranks, [](const RankSignals& rank) { return rank.own.empty(); });
  if (!isOwnWholeStep) return;
  for (RankSignals& rank : ranks) rank.own = std::move(stepTimes[rank.rank]);
}

bool Signals::lasts(Stretch stretch, double seconds, double share) const {
  return grid.seconds(stretch.length()) >= seconds ||
         (!pace.empty() && stretch.length() >= share * extentOf(pace).length());
}

double Signals::paceIn(Stretch stretch) const {
  const Cells cells = within(pace, stretch);
  return typicalOf(cells.empty() ? Cells(pace) : cells);
}

std::string nameRanks(const std::vector<int>& sorted) {
  return (sorted.size() == 1 ? "rank " : "ranks ") + asRanges(sorted);
}

std::string inSeconds(double seconds) { return formatQuantity(seconds, "seconds"); }

}  // namespace inquest::slow
