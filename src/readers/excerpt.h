#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "base/byte_stream.h"

namespace inquest {

/// What a bundle keeps of one text. A long log is cut to its start, its end, and the blocks around whatever was new in
/// it. A line "[inquest cut N lines]" stands for each part left out.
class Excerpt {
 public:
  /// The blocks kept at either end, and on either side of one that matters.
  static constexpr size_t kEndBlocks = 4;
  static constexpr size_t kNeighbourBlocks = 2;
  /// Past this, only the end is kept.
  static constexpr size_t kLargest = size_t{64} << 20U;

  void keepWhole(std::string_view text) { text_ = text; }
  void offer(std::string_view block, bool matters);
  bool wasCut() const { return wasCut_; }
  std::string finish();

 private:
  void keepRecent(size_t count);
  void dropOldest();

  std::string text_;
  std::deque<std::string> recent_;
  size_t owedBlocks_ = kEndBlocks;
  uint64_t droppedLines_ = 0;
  bool wasCut_ = false;
};

/// An excerpt with a blank line for each that was cut, so that every line has its old number. A job can print such
/// marks too, so one that would pass `mostLines` in all stays as it is.
std::unique_ptr<ByteStream> restoreLineNumbers(std::string excerpt, uint64_t mostLines = 4'000'000'000);

}  // namespace inquest
