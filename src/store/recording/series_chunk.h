#pragma once

#include <array>
#include <functional>
#include <span>

#include "model/usage.h"

namespace inquest {

/// Level 0 holds the samples, and each further one their minimum, maximum and mean over this long.
constexpr auto kRollUpWidths =
    std::to_array<Duration>({Duration(), std::chrono::seconds(30), std::chrono::minutes(2), std::chrono::minutes(8),
                             std::chrono::minutes(32), std::chrono::minutes(128)});
constexpr size_t kMostSeriesOfPart = 4096;

/// A record of series.index.
struct ChunkPlace {
  /// Of its first and last point, in microseconds since the epoch.
  int64_t from = 0;
  int64_t to = 0;
  uint64_t offset = 0;
  uint32_t size = 0;
  uint32_t level = 0;
};

/// By the series' number.
using ChunkPoints = std::vector<std::vector<Point>>;

/// One zstd frame. Times keep their milliseconds.
std::string encodeChunk(const ChunkPoints& series);
/// Visits nothing of a damaged chunk.
void decodeChunk(std::string_view frame, const std::function<void(size_t series, std::span<const Point>)>& visit);

inline Instant flooredTo(Instant time, Duration width) { return time - time.time_since_epoch() % width; }

}  // namespace inquest
