#pragma once

#include <map>

#include "base/result.h"
#include "store/recording/series_chunk.h"

namespace inquest {

/// A part's series. The latest samples go to a head file at each flush; every ten minutes they become a compressed
/// chunk, and join the roll-ups.
class SeriesWriter {
 public:
  SeriesWriter(std::string folder, Instant start) : folder_(std::move(folder)), start_(start), sealed_(start) {}

  /// A value that is not finite is left out, and so is a series past the limit.
  void add(const SeriesKey& key, Instant time, double value, uint32_t count);
  /// Writes at least every ten seconds, which shows that the writer lives.
  Result<void> flush(Instant now);
  Result<void> close();

 private:
  Result<void> saveNames();
  /// Writes the samples, and the roll-ups that are full or all of them.
  Result<void> seal(bool isLast);
  std::string headFile(uint64_t generation) const;

  std::string folder_;
  Instant start_;
  Instant sealed_;
  Instant flushed_;
  std::map<SeriesKey, size_t> numbers_;
  std::string unsavedNames_;
  ChunkPoints unflushed_;
  /// By level.
  std::array<ChunkPoints, kRollUpWidths.size()> unsealed_;
  size_t samples_ = 0;
  /// The chunks of level 0 so far, which names the head.
  uint64_t generation_ = 0;
};

}  // namespace inquest
