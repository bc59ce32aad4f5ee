#include "report/run_figures.h"

#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace inquest {
namespace {

using SeriesList = std::vector<const Series*>;

auto soundPointsOf(const Series& series) {
  return series.points | std::views::filter([](const Point& point) {
           return point.count > 0 && point.mean >= 0 && std::isfinite(point.mean) && std::isfinite(point.max);
         });
}

double secondsSinceEpoch(Instant time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); }

/// The run's own series of a metric: those of ranks, if it has any, and none of a device that it could only see.
SeriesList seriesNamed(const Usage& usage, std::string_view metric) {
  std::set<std::pair<std::string, std::string>> foreign;
  for (const UsedDevice& used : usage.devices) {
    if (!used.isHeld) foreign.emplace(used.node, deviceKey(used.device));
  }
  SeriesList list;
  for (const Series& series : usage.series) {
    const SeriesKey& key = series.key;
    if (key.metric != metric || key.scope == Measures::kHost || key.scope == Measures::kSite) continue;
    if (!foreign.contains({key.node, key.device}) && !soundPointsOf(series).empty()) list.push_back(&series);
  }
  const auto isOfRank = [](const Series* series) { return series->key.rank >= 0; };
  if (std::ranges::any_of(list, isOfRank)) std::erase_if(list, std::not_fn(isOfRank));
  return list;
}

struct SampleTotal {
  double sum = 0;
  double count = 0;

  void add(const Point& point) {
    sum += point.sum();
    count += point.count;
  }
  double mean() const { return sum / count; }
};

SampleTotal totalOver(const SeriesList& list) {
  SampleTotal total;
  for (const Series* series : list) {
    for (const Point& point : soundPointsOf(*series)) total.add(point);
  }
  return total;
}

std::optional<double> meanOver(const SeriesList& list) {
  return list.empty() ? std::nullopt : std::optional(totalOver(list).mean());
}

double highestIn(const Series& series) {
  double peak = 0;
  for (const Point& point : soundPointsOf(series)) peak = std::max<double>(peak, point.max);
  return peak;
}

std::optional<TypicalFigure> typicalOver(const SeriesList& list) {
  constexpr size_t kLeastCells = 3;
  std::map<Instant, SampleTotal> byTime;
  for (const Series* series : list) {
    for (const Point& point : soundPointsOf(*series)) byTime[point.time].add(point);
  }
  if (byTime.size() < kLeastCells) return std::nullopt;
  const size_t warmUp = (byTime.size() + 9) / 10;
  const size_t cells = byTime.size() - warmUp;
  std::vector<SampleTotal> parts(std::min<size_t>(9, cells));
  size_t index = 0;
  for (const auto& [time, total] : byTime | std::views::drop(warmUp)) {
    SampleTotal& part = parts[index++ * parts.size() / cells];
    part = {part.sum + total.sum, part.count + total.count};
  }
  std::ranges::sort(parts, {}, &SampleTotal::mean);
  // Without the two extreme parts, since a median would hide a run that was slow for nearly half of its time.
  const size_t extremes = parts.size() > 4 ? 1 : 0;
  double middle = 0;
  for (const SampleTotal& part : std::span(parts).subspan(extremes, parts.size() - 2 * extremes))
    middle += part.mean() / static_cast<double>(parts.size() - 2 * extremes);
  if (middle <= 0) return std::nullopt;
  const double quartiles = parts[parts.size() - 1 - parts.size() / 4].mean() - parts[parts.size() / 4].mean();
  return TypicalFigure{middle, quartiles / std::sqrt(static_cast<double>(parts.size())) / middle, list.size()};
}

struct Headway {
  double steps = 0;
  double seconds = 0;
};

/// From the first sample to the last, with pauses, by the counter that went furthest.
Headway headwayOf(const SeriesList& counters) {
  Headway most;
  for (const Series* series : counters) {
    Headway headway;
    const Point* previous = nullptr;
    for (const Point& point : soundPointsOf(*series)) {
      if (previous != nullptr) {
        headway.steps += std::max(0.0, static_cast<double>(point.max) - previous->max);
        headway.seconds += secondsSinceEpoch(point.time) - secondsSinceEpoch(previous->time);
      }
      previous = &point;
    }
    if (headway.steps > most.steps && headway.seconds > 0) most = headway;
  }
  return most;
}

/// Of the run's time, on the rank that spent most in it.
std::optional<double> shareOfPhase(const Usage& usage, std::string_view metric) {
  const double seconds = secondsSinceEpoch(usage.to) - secondsSinceEpoch(usage.from);
  std::optional<double> share;
  if (seconds <= 0) return share;
  for (const Series* series : seriesNamed(usage, metric))
    share = std::max(share.value_or(0), std::min(1.0, totalOver({series}).sum / seconds));
  return share;
}

void addHostFigures(const Usage& usage, RunFigures& figures) {
  for (const Series* series : seriesNamed(usage, "cpu"))
    figures.cpu = figures.cpu.value_or(0) + totalOver({series}).mean();
  std::map<std::pair<std::string, std::string>, double> peaks;
  for (const Series* series : seriesNamed(usage, "memory"))
    peaks[{series->key.node, series->key.pod}] += highestIn(*series);
  for (const auto& [place, peak] : peaks) figures.peakMemory = std::max(figures.peakMemory.value_or(0), peak);
}

}  // namespace

RunFigures figuresOf(const Usage& usage) {
  RunFigures figures;
  figures.examplesPerSecond = typicalOver(seriesNamed(usage, "examples_per_second"));
  figures.stepTime = typicalOver(seriesNamed(usage, "step_time"));
  if (const Headway headway = headwayOf(seriesNamed(usage, "step")); headway.steps > 0)
    figures.stepsPerSecond = headway.steps / headway.seconds;
  figures.gpuUtilization = meanOver(seriesNamed(usage, "gpu_utilization"));
  figures.tpuDutyCycle = meanOver(seriesNamed(usage, "tpu_duty_cycle"));
  figures.gpuPower = meanOver(seriesNamed(usage, "gpu_power"));
  for (const Series* series : seriesNamed(usage, "gpu_memory"))
    figures.peakGpuMemory = std::max(figures.peakGpuMemory.value_or(0), highestIn(*series));
  addHostFigures(usage, figures);
  figures.dataShare = shareOfPhase(usage, "phase.data");
  const auto wait = typicalOver(seriesNamed(usage, "input_wait"));
  if (!figures.dataShare && wait && figures.stepTime)
    figures.dataShare = std::min(1.0, wait->value / figures.stepTime->value);
  figures.checkpointShare = shareOfPhase(usage, "phase.checkpoint");
  return figures;
}

}  // namespace inquest
