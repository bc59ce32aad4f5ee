#include "readers/excerpt.h"

#include <utility>

#include <fmt/format.h>

#include "base/cursor.h"

namespace inquest {
namespace {

constexpr std::string_view kCutMark = "\n[inquest cut ";

class RestoredStream final : public ByteStream {
 public:
  RestoredStream(std::string text, uint64_t mostLines) : text_(std::move(text)), rest_(text_), linesLeft_(mostLines) {}

  Result<size_t> read(std::span<char> into) override {
    if (owedLines_ == 0 && plain_.empty()) nextPart();
    if (!plain_.empty()) {
      const size_t count = plain_.copy(into.data(), into.size());
      plain_.remove_prefix(count);
      return count;
    }
    const size_t count = std::min<uint64_t>(owedLines_, into.size());
    std::ranges::fill(into.first(count), '\n');
    owedLines_ -= count;
    return count;
  }

 private:
  void nextPart() {
    const size_t mark = rest_.find(kCutMark);
    plain_ = rest_.substr(0, mark == std::string_view::npos ? mark : mark + 1);
    rest_.remove_prefix(plain_.size());
    Cursor cursor(rest_);
    uint64_t lines = 0;
    if (cursor.take(kCutMark.substr(1)) && cursor.takeNumber(lines) && cursor.take(" lines]\n") &&
        lines <= linesLeft_) {
      owedLines_ = lines;
      linesLeft_ -= lines;
      rest_ = cursor.rest();
    }
  }

  std::string text_;
  std::string_view rest_;
  std::string_view plain_;
  uint64_t linesLeft_;
  uint64_t owedLines_ = 0;
};

}  // namespace

void Excerpt::dropOldest() {
  droppedLines_ += static_cast<uint64_t>(std::ranges::count(recent_.front(), '\n'));
  recent_.pop_front();
  wasCut_ = true;
}

void Excerpt::keepRecent(size_t count) {
  while (recent_.size() > count) dropOldest();
  if (droppedLines_ > 0) {
    // The mark needs a line of its own, which takes one of the line ends that were dropped.
    if (!text_.ends_with('\n')) {
      text_ += '\n';
      --droppedLines_;
    }
    text_ += fmt::format("{}{} lines]\n", kCutMark.substr(1), std::exchange(droppedLines_, 0));
  }
  for (const std::string& block : std::exchange(recent_, {})) text_ += block;
}

void Excerpt::offer(std::string_view block, bool matters) {
  recent_.emplace_back(block);
  if (matters && text_.size() < kLargest) owedBlocks_ = std::max(owedBlocks_, kNeighbourBlocks + 1);
  if (owedBlocks_ > 0) {
    --owedBlocks_;
    keepRecent(kNeighbourBlocks + 1);
  } else if (recent_.size() > kEndBlocks) {
    dropOldest();
  }
}

std::string Excerpt::finish() {
  keepRecent(kEndBlocks);
  return std::move(text_);
}

std::unique_ptr<ByteStream> restoreLineNumbers(std::string excerpt, uint64_t mostLines) {
  return std::make_unique<RestoredStream>(std::move(excerpt), mostLines);
}

}  // namespace inquest
