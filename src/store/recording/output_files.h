#pragma once

#include <memory>
#include <span>

#include "base/byte_stream.h"
#include "base/time.h"

// A part's output, in segments that are named by their first line's number and end with a whole line.
namespace inquest {

constexpr size_t kLargestSegment = size_t{8} << 20U;

/// A record of a segment's index: the lines from here on came at this time.
struct OutputMark {
  /// Microseconds since the epoch.
  int64_t time = 0;
  uint32_t offset = 0;
  /// How many of the segment's lines come before.
  uint32_t lines = 0;
};

struct OutputSegment {
  /// Without ".log" or ".index".
  std::string stem;
  uint64_t firstLine = 1;

  std::string text() const;
  std::vector<OutputMark> marks() const;
  uint64_t size() const;
};

std::vector<OutputSegment> segmentsIn(const std::string& folder);

/// How many segments after the first must go for the rest to fit.
size_t countSurplusSegments(std::span<const uint64_t> sizes, uint64_t share);
/// Removes the oldest segments but the first until the rest fit. True if it removed any.
bool trimOutput(const std::string& folder, uint64_t share);

/// Each line with its time in front, and a blank line for each that is missing, so that all keep their numbers.
std::unique_ptr<ByteStream> streamOfOutput(std::vector<OutputSegment> segments);

class OutputWriter {
 public:
  explicit OutputWriter(std::string folder) : folder_(std::move(folder)) {}

  /// Whole lines. Those that cannot be written are lost, and take no numbers.
  Result<void> append(std::string_view lines, Instant now);

  bool isFull() const { return size_ >= segmentSize_; }
  /// True if the middle of the output had to go to keep it within `share`.
  bool startSegment(uint64_t share);

 private:
  std::string folder_;
  uint64_t segmentSize_ = size_t{256} << 10U;
  uint64_t firstLine_ = 1;
  uint64_t size_ = 0;
  uint64_t lines_ = 0;
  Instant marked_;
};

}  // namespace inquest
