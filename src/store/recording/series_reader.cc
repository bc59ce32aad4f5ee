#include "store/recording/series_reader.h"

#include <zstd.h>

#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "os/machine.h"
#include "readers/recorded/usage_document.h"
#include "store/recording/part_files.h"
#include "store/recording/series_chunk.h"

namespace inquest {
namespace {

constexpr size_t kLargestHead = size_t{32} << 20U;

uint32_t levelFor(Duration width) {
  uint32_t level = 0;
  while (level + 1 < kRollUpWidths.size() && width % kRollUpWidths.at(level + 1) == Duration()) ++level;
  return level;
}

/// The chunks of one level, and after its last the finer ones that it does not hold yet.
std::vector<ChunkPlace> chunksFor(const std::vector<ChunkPlace>& index, uint32_t wanted) {
  std::vector<ChunkPlace> chosen;
  uint32_t level = 0;
  for (const ChunkPlace& place : index | std::views::reverse) {
    if (place.level < level || place.level > wanted) continue;
    level = place.level;
    chosen.push_back(place);
  }
  std::ranges::reverse(chosen);
  return chosen;
}

/// Sorts the points, and joins those of one bucket.
void tidyPoints(std::vector<Point>& points) {
  if (std::ranges::adjacent_find(points, std::ranges::greater_equal(), &Point::time) == points.end()) return;
  std::ranges::stable_sort(points, {}, &Point::time);
  std::vector<Point> joined;
  for (const Point& point : points) {
    if (joined.empty() || joined.back().time != point.time) joined.push_back({point.time});
    joined.back().add(point);
  }
  points = std::move(joined);
}

void addToGrid(std::vector<Point>& kept, std::span<const Point> points, const Usage& grid) {
  for (const Point& point : points) {
    if (point.time < grid.from || point.time >= grid.to || point.count == 0 ||
        !std::isfinite(point.min + point.mean + point.max))
      continue;
    if (kept.empty() || point.time < kept.back().time || point.time >= kept.back().time + grid.width) {
      kept.push_back(point);
      kept.back().time -= (point.time - grid.from) % grid.width;
    } else {
      kept.back().add(point);
    }
  }
}

std::vector<Series> readSeriesOfPart(const Part& part, const Usage& grid) {
  const auto index = readRecords<ChunkPlace>(part.pathOf(kSeriesIndexFile));
  const std::string head =
      readRange(part.pathOf(fmt::format("{}{}", kSeriesHeadPrefix, std::ranges::count(index, 0U, &ChunkPlace::level))),
                0, kLargestHead);
  std::vector<Series> all = seriesNamedIn(part);
  const auto visit = [&](size_t number, std::span<const Point> points) {
    if (number < all.size()) addToGrid(all[number].points, points, grid);
  };
  for (const ChunkPlace& place : chunksFor(index, levelFor(grid.width))) {
    if (Instant(Duration(place.to)) >= grid.from && Instant(Duration(place.from)) < grid.to)
      decodeChunk(readRange(part.pathOf(kSeriesDataFile), place.offset, std::min<size_t>(place.size, kLargestHead)),
                  visit);
  }
  for (std::string_view rest = head; !rest.empty();) {
    const size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (ZSTD_isError(size) != 0) break;
    decodeChunk(rest.substr(0, size), visit);
    rest.remove_prefix(size);
  }
  return all;
}

std::vector<Series> withPoints(std::vector<Series> named, ChunkPoints points) {
  for (size_t number = 0; number < std::min(named.size(), points.size()); ++number)
    named[number].points = std::move(points[number]);
  return named;
}

}  // namespace

std::vector<Series> seriesNamedIn(const Part& part) {
  std::vector<Series> all;
  const std::string names = readRange(part.pathOf(kSeriesNamesFile), 0, kLargestHead);
  for (const std::string_view line : split(names, '\n')) {
    if (line.empty() || all.size() == kMostSeriesOfPart) break;
    SeriesKey& key = all.emplace_back(Series{seriesKeyOf(parseJson(line))}).key;
    key.node = part.node;
  }
  return all;
}

std::vector<ChunkPlace> chunksOfSamples(const Part& part) {
  auto index = readRecords<ChunkPlace>(part.pathOf(kSeriesIndexFile));
  std::erase_if(index, [](const ChunkPlace& place) { return place.level != 0; });
  return index;
}

ChunkPoints readChunk(const Part& part, const ChunkPlace& place) {
  ChunkPoints all;
  decodeChunk(readRange(part.pathOf(kSeriesDataFile), place.offset, std::min<size_t>(place.size, kLargestHead)),
              [&](size_t number, std::span<const Point> points) {
                if (number >= kMostSeriesOfPart) return;
                all.resize(std::max(all.size(), number + 1));
                all[number].assign(points.begin(), points.end());
              });
  return all;
}

Usage gridOver(Instant from, Instant to, size_t buckets) {
  const Duration wanted = std::max(to - from, Duration()) / std::max<int64_t>(static_cast<int64_t>(buckets), 1);
  Duration unit = std::chrono::milliseconds(wanted < std::chrono::seconds(1) ? 100 : 1000);
  for (const Duration width : kRollUpWidths) {
    if (width > unit && 3 * width <= 4 * wanted) unit = width;
  }
  const Duration width = unit * std::max<int64_t>((wanted + unit / 2) / unit, 1);
  const Instant start = flooredTo(from, unit);
  return {start, start + width * (std::max(to - start, Duration()) / width + 1), width};
}

void readSeries(std::span<const Part> parts, Usage& grid, const std::function<ChunkPoints(const Part&)>& ofMoved) {
  constexpr size_t kMostThreads = 8;
  std::vector<std::vector<Series>> byPart(parts.size());
  forEachInParallel(parts.size(), std::min(usableCores(), kMostThreads), [&](size_t index) {
    const Part& part = parts[index];
    byPart[index] =
        part.hasMovedSeries && ofMoved ? withPoints(seriesNamedIn(part), ofMoved(part)) : readSeriesOfPart(part, grid);
  });
  // A wrapper and an agent both measure a run's processes, and their sum would count them twice.
  std::set<std::pair<std::string, std::string>> measuredInside;
  std::map<SeriesKey, std::vector<Point>> byKey;
  for (const bool ofAgents : {false, true}) {
    for (size_t index = 0; index < parts.size(); ++index) {
      if ((parts[index].writer == PartWriterKind::kAgent) != ofAgents) continue;
      for (auto& [key, points] : byPart[index]) {
        const bool isOfRun = key.scope == Measures::kRun;
        if (points.empty() || (isOfRun && ofAgents && measuredInside.contains({key.node, key.metric}))) continue;
        if (isOfRun && !ofAgents) measuredInside.emplace(key.node, key.metric);
        std::vector<Point>& known = byKey[key];
        if (known.empty()) {
          known = std::move(points);
        } else {
          known.insert(known.end(), points.begin(), points.end());
        }
      }
    }
  }
  for (auto& [key, points] : byKey) {
    tidyPoints(points);
    grid.series.push_back({key, std::move(points)});
  }
}

size_t countSeries(std::span<const Part> parts) {
  size_t count = 0;
  for (const Part& part : parts)
    count += static_cast<size_t>(std::ranges::count(readRange(part.pathOf(kSeriesNamesFile), 0, kLargestHead), '\n'));
  return count;
}

}  // namespace inquest
