#include "diagnosis/usage/track.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace inquest::slow {
namespace {

constexpr int kMostBuckets = 2048;

void addSamples(Cell& cell, const Cell& more) {
  if (cell.count == 0) {
    cell = more;
    return;
  }
  cell.count += more.count;
  cell.mean += (more.mean - cell.mean) * (more.count / cell.count);
  cell.low = std::min(cell.low, more.low);
  cell.high = std::max(cell.high, more.high);
}

}  // namespace

Grid::Grid(const Usage& usage) {
  constexpr Duration kWidest = std::chrono::days(366);
  constexpr Instant kLatest(std::chrono::years(5000));
  if (usage.width <= Duration() || usage.width > kWidest || usage.from < Instant() || usage.from > kLatest) return;
  from_ = usage.from;
  width_ = usage.width;
}

Track Grid::trackOf(const Series& series) const {
  constexpr float kLargest = 1e17F;
  const Instant end = timeOf(kMostBuckets);
  Track track;
  track.reserve(series.points.size());
  for (const Point& point : series.points) {
    if (point.time < from_ || point.time >= end || point.count == 0) continue;
    if (!(point.mean >= 0 && point.mean <= kLargest)) continue;
    const Cell cell{static_cast<int>((point.time - from_) / width_), point.mean,
                    point.min >= 0 && point.min < point.mean ? point.min : point.mean,
                    point.max <= kLargest && point.max > point.mean ? point.max : point.mean,
                    static_cast<float>(point.count)};
    if (track.empty() || cell.at > track.back().at) {
      track.push_back(cell);
    } else if (cell.at == track.back().at) {
      addSamples(track.back(), cell);
    }
  }
  return track;
}

double medianOf(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

Cells within(Cells cells, Stretch stretch) {
  const auto first = std::ranges::lower_bound(cells, stretch.first, {}, &Cell::at);
  return {first, std::ranges::upper_bound(first, cells.end(), stretch.last, {}, &Cell::at)};
}

Track without(Cells cells, std::span<const Stretch> stretches) {
  Track rest;
  for (const Cell& cell : cells) {
    if (std::ranges::none_of(stretches, [&](Stretch stretch) { return stretch.has(cell.at); })) rest.push_back(cell);
  }
  return rest;
}

const Cell& nearest(Cells cells, int bucket) {
  const auto next = std::ranges::lower_bound(cells, bucket, {}, &Cell::at);
  if (next == cells.begin()) return *next;
  const auto previous = std::prev(next);
  return next == cells.end() || bucket - previous->at <= next->at - bucket ? *previous : *next;
}

double samplesIn(Cells cells) {
  double count = 0;
  for (const Cell& cell : cells) count += cell.count;
  return count;
}

double sumOf(Cells cells) {
  double sum = 0;
  for (const Cell& cell : cells) sum += static_cast<double>(cell.mean) * cell.count;
  return sum;
}

double meanOf(Cells cells) { return cells.empty() ? 0 : sumOf(cells) / samplesIn(cells); }

double peakOf(Cells cells) { return cells.empty() ? 0 : std::ranges::max(cells, {}, &Cell::high).high; }

double medianOf(Cells cells, float Cell::* field) {
  std::vector<double> values;
  values.reserve(cells.size());
  for (const Cell& cell : cells) values.push_back(cell.*field);
  return medianOf(std::move(values));
}

double typicalOf(Cells cells) {
  const size_t parts = std::min<size_t>(9, cells.size());
  std::vector<double> means;
  means.reserve(parts);
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = part * cells.size() / parts;
    means.push_back(meanOf(cells.subspan(first, (part + 1) * cells.size() / parts - first)));
  }
  return medianOf(std::move(means));
}

Track pooled(std::span<const Track* const> tracks) {
  Track all;
  for (const Track* track : tracks) {
    if (track->empty()) continue;
    all.resize(std::max(all.size(), static_cast<size_t>(track->back().at) + 1));
    for (const Cell& cell : *track) addSamples(all[static_cast<size_t>(cell.at)], cell);
  }
  std::erase_if(all, [](const Cell& cell) { return cell.count == 0; });
  return all;
}

void poolInto(Track& track, Track more) {
  track = track.empty() ? std::move(more) : pooled(std::array<const Track*, 2>{&track, &more});
}

Spread spreadOf(std::span<const Track* const> tracks) {
  if (tracks.empty()) return {};
  const Track& beat = *std::ranges::max(tracks, {}, [](const Track* track) { return track->size(); });
  if (beat.empty()) return {};
  // Ranks end one step in different buckets, so each is read at its nearest sample.
  const int reach = 2 * extentOf(beat).length() / static_cast<int>(beat.size());
  Spread spread;
  std::vector<size_t> cursors(tracks.size());
  std::vector<double> values;
  for (const Cell& now : beat) {
    values.clear();
    Cell highest{now.at, -1, 0, 0, now.count};
    size_t who = 0;
    for (size_t index = 0; index < tracks.size(); ++index) {
      const Track& track = *tracks[index];
      size_t& cursor = cursors[index];
      while (cursor + 1 < track.size() && track[cursor + 1].at - now.at < now.at - track[cursor].at) ++cursor;
      if (track.empty() || std::abs(track[cursor].at - now.at) > reach) continue;
      values.push_back(track[cursor].mean);
      if (track[cursor].mean <= highest.mean) continue;
      highest.mean = highest.low = highest.high = track[cursor].mean;
      who = index;
    }
    if (values.size() > 1) values.erase(std::ranges::max_element(values));
    const auto middle = static_cast<float>(medianOf(values));
    spread.highest.push_back(highest);
    spread.peers.push_back({now.at, middle, middle, middle, now.count});
    spread.who.push_back(who);
  }
  return spread;
}

}  // namespace inquest::slow
