#include "store/recording/series_writer.h"

#include <unistd.h>

#include <cmath>

#include <fmt/format.h>

#include "readers/recorded/usage_document.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

/// True if it took a new point.
bool addToPoints(ChunkPoints& all, size_t number, const Point& point) {
  if (all.size() <= number) all.resize(number + 1);
  std::vector<Point>& points = all[number];
  const bool isNew = points.empty() || points.back().time != point.time;
  if (isNew) points.push_back({point.time});
  points.back().add(point);
  return isNew;
}

std::optional<ChunkPlace> spanOfChunk(const ChunkPoints& all) {
  ChunkPlace place{INT64_MAX, INT64_MIN};
  for (const std::vector<Point>& points : all) {
    for (const Point& point : points) {
      place.from = std::min(place.from, point.time.time_since_epoch().count());
      place.to = std::max(place.to, point.time.time_since_epoch().count());
    }
  }
  return place.from <= place.to ? std::optional(place) : std::nullopt;
}

}  // namespace

void SeriesWriter::add(const SeriesKey& key, Instant time, double value, uint32_t count) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max())) return;
  auto known = numbers_.find(key);
  if (known == numbers_.end()) {
    if (numbers_.size() == kMostSeriesOfPart) return;
    known = numbers_.emplace(key, numbers_.size()).first;
    unsavedNames_ += formatJsonLine(seriesKeyAsJson(key));
  }
  // A short run needs the detail, and a long one would be ten times the size for it.
  const std::chrono::milliseconds resolution(time - start_ < std::chrono::minutes(5) ? 100 : 1000);
  Point point = Point::of(flooredTo(time, resolution), value);
  point.count = count;
  addToPoints(unflushed_, known->second, point);
  samples_ += addToPoints(unsealed_.front(), known->second, point) ? 1U : 0U;
}

std::string SeriesWriter::headFile(uint64_t generation) const {
  return fmt::format("{}/{}{}", folder_, kSeriesHeadPrefix, generation);
}

Result<void> SeriesWriter::saveNames() {
  if (unsavedNames_.empty()) return {};
  return appendToFile(fmt::format("{}/{}", folder_, kSeriesNamesFile), unsavedNames_).map([&](uint64_t) {
    unsavedNames_.clear();
  });
}

Result<void> SeriesWriter::seal(bool isLast) {
  constexpr int64_t kBucketsOfChunk = 64;
  // A level is never sealed without those below it, so a reader finds its rest in the finer chunks that follow.
  size_t top = 0;
  for (size_t level = 1; level < unsealed_.size(); ++level) {
    const Duration width = kRollUpWidths.at(level);
    for (size_t number = 0; number < unsealed_.front().size(); ++number) {
      for (Point point : unsealed_.front()[number]) {
        point.time = flooredTo(point.time, width);
        addToPoints(unsealed_.at(level), number, point);
      }
    }
    const auto span = spanOfChunk(unsealed_.at(level));
    if (isLast || (span && Duration(span->to - span->from) >= kBucketsOfChunk * width)) top = level;
  }
  std::string data;
  std::vector<ChunkPlace> places;
  for (uint32_t level = 0; level <= top; ++level) {
    const ChunkPoints points = std::exchange(unsealed_.at(level), {});
    const auto span = spanOfChunk(points);
    if (!span && level > 0) continue;
    const std::string frame = encodeChunk(points);
    const ChunkPlace times = span.value_or(ChunkPlace());
    places.push_back({times.from, times.to, data.size(), static_cast<uint32_t>(frame.size()), level});
    data += frame;
  }
  unflushed_.clear();
  samples_ = 0;
  return saveNames()
      .and_then([&] { return appendToFile(fmt::format("{}/{}", folder_, kSeriesDataFile), data); })
      .and_then([&](uint64_t offset) {
        std::string records;
        for (ChunkPlace& place : places) {
          place.offset += offset;
          records += bytesOfRecord(place);
        }
        return appendToFile(fmt::format("{}/{}", folder_, kSeriesIndexFile), records);
      })
      .map([&](uint64_t) {
        // The head before stays for a reader that has the index as it was.
        if (generation_ > 0) unlink(headFile(generation_ - 1).c_str());
        if (isLast) unlink(headFile(generation_).c_str());
        ++generation_;
      });
}

Result<void> SeriesWriter::flush(Instant now) {
  constexpr size_t kMostSamples = 30'000;
  if (samples_ > kMostSamples || std::chrono::abs(now - sealed_) >= std::chrono::minutes(10)) {
    sealed_ = now;
    flushed_ = {};
    if (auto done = seal(/*isLast=*/false); !done) return done;
  }
  if (unflushed_.empty() && std::chrono::abs(now - flushed_) < std::chrono::seconds(10)) return {};
  flushed_ = now;
  const std::string frame = encodeChunk(std::exchange(unflushed_, {}));
  return saveNames().and_then([&] { return appendToFile(headFile(generation_), frame); }).map([](uint64_t) {});
}

Result<void> SeriesWriter::close() { return seal(/*isLast=*/true); }

}  // namespace inquest
