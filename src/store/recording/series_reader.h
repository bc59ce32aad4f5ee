#pragma once

#include <span>

#include "model/usage.h"
#include "store/recording/recording.h"
#include "store/recording/series_chunk.h"

namespace inquest {

/// An empty Usage that covers the time in about that many buckets, each a whole number of a roll-up's.
Usage gridOver(Instant from, Instant to, size_t buckets);

/// Fills the grid from the coarsest roll-up that fits it. Parts that measured the same thing share a series. `ofMoved`
/// is called, on several threads, for those whose samples are elsewhere.
void readSeries(std::span<const Part> parts, Usage& grid, const std::function<ChunkPoints(const Part&)>& ofMoved = {});

/// By their numbers, without points.
std::vector<Series> seriesNamedIn(const Part& part);
/// The sealed chunks that hold samples, the oldest first.
std::vector<ChunkPlace> chunksOfSamples(const Part& part);
ChunkPoints readChunk(const Part& part, const ChunkPlace& place);

/// How many series the parts have, at most.
size_t countSeries(std::span<const Part> parts);

}  // namespace inquest
