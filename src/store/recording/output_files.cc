#include "store/recording/output_files.h"

#include <unistd.h>

#include <cstring>
#include <numeric>

#include <fmt/format.h>

#include "base/line_count.h"
#include "base/text.h"
#include "os/small_files.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

class TimedOutput final : public ByteStream {
 public:
  explicit TimedOutput(std::vector<OutputSegment> segments) : segments_(std::move(segments)) {}

  Result<size_t> read(std::span<char> into) override {
    while (given_ == ready_.size() && refill()) {
    }
    const size_t count = ready_.copy(into.data(), into.size(), given_);
    given_ += count;
    return count;
  }

 private:
  static constexpr size_t kBatch = size_t{256} << 10U;

  bool refill() {
    constexpr uint64_t kLongestHole = uint64_t{1} << 30U;
    ready_.clear();
    given_ = 0;
    if (offset_ < text_.size()) {
      addLines();
      return true;
    }
    if (next_ == segments_.size()) return false;
    const OutputSegment& segment = segments_[next_];
    if (line_ < segment.firstLine && segment.firstLine < kLongestHole) {
      ready_.assign(std::min<uint64_t>(segment.firstLine - line_, kBatch), '\n');
      line_ += ready_.size();
      return true;
    }
    text_ = segment.text();
    marks_ = segment.marks();
    offset_ = mark_ = 0;
    ++next_;
    return true;
  }

  void addLines() {
    while (offset_ < text_.size() && ready_.size() < kBatch) {
      for (; mark_ < marks_.size() && marks_[mark_].offset <= offset_; ++mark_)
        stamp_ =
            formatRfc3339(std::chrono::floor<std::chrono::milliseconds>(Instant(Duration(marks_[mark_].time)))) + " ";
      const size_t end = std::min(text_.find('\n', offset_), text_.size());
      ready_.append(stamp_).append(text_, offset_, end - offset_).append(1, '\n');
      offset_ = end + 1;
      ++line_;
    }
  }

  std::vector<OutputSegment> segments_;
  size_t next_ = 0;
  std::string text_;
  size_t offset_ = 0;
  std::vector<OutputMark> marks_;
  size_t mark_ = 0;
  std::string stamp_;
  uint64_t line_ = 1;
  std::string ready_;
  size_t given_ = 0;
};

}  // namespace

std::string OutputSegment::text() const { return readRange(stem + ".log", 0, 2 * kLargestSegment); }
uint64_t OutputSegment::size() const { return fileSize(stem + ".log"); }

std::vector<OutputMark> OutputSegment::marks() const {
  constexpr int64_t kYear2500 = 16'725'225'600'000'000;
  auto marks = readRecords<OutputMark>(stem + ".index");
  std::erase_if(marks, [](const OutputMark& mark) { return mark.time < 0 || mark.time > kYear2500; });
  return marks;
}

std::vector<OutputSegment> segmentsIn(const std::string& folder) {
  constexpr std::string_view kEnding = ".log";
  std::vector<OutputSegment> segments;
  for (const std::string& name : namesIn(folder)) {
    if (!name.starts_with(kOutputPrefix) || !name.ends_with(kEnding)) continue;
    const std::string stem = name.substr(0, name.size() - kEnding.size());
    if (const auto line = parseInteger(stem.substr(kOutputPrefix.size())); line > 0)
      segments.push_back({fmt::format("{}/{}", folder, stem), static_cast<uint64_t>(*line)});
  }
  return segments;
}

size_t countSurplusSegments(std::span<const uint64_t> sizes, uint64_t share) {
  uint64_t size = std::reduce(sizes.begin(), sizes.end());
  size_t count = 0;
  // The last may have only begun, and the end of the output is what explains a failure.
  while (size > share && count + 3 < sizes.size()) size -= sizes[++count];
  return count;
}

bool trimOutput(const std::string& folder, uint64_t share) {
  const std::vector<OutputSegment> segments = segmentsIn(folder);
  std::vector<uint64_t> sizes(segments.size());
  std::ranges::transform(segments, sizes.begin(), &OutputSegment::size);
  const size_t surplus = countSurplusSegments(sizes, share);
  for (size_t index = 1; index <= surplus; ++index) {
    for (const char* ending : {".log", ".index"}) unlink((segments[index].stem + ending).c_str());
  }
  return surplus > 0;
}

std::unique_ptr<ByteStream> streamOfOutput(std::vector<OutputSegment> segments) {
  return std::make_unique<TimedOutput>(std::move(segments));
}

Result<void> OutputWriter::append(std::string_view lines, Instant now) {
  const std::string stem = fmt::format("{}/{}{:012}", folder_, kOutputPrefix, firstLine_);
  if (size_ == 0 || std::chrono::abs(now - marked_) >= std::chrono::milliseconds(50)) {
    marked_ = now;
    const OutputMark mark{now.time_since_epoch().count(), static_cast<uint32_t>(size_), static_cast<uint32_t>(lines_)};
    if (const auto done = appendToFile(stem + ".index", bytesOfRecord(mark)); !done)
      return tl::unexpected(done.error());
  }
  return appendToFile(stem + ".log", lines).map([&](uint64_t) {
    size_ += lines.size();
    lines_ += countLineFeeds(lines);
  });
}

bool OutputWriter::startSegment(uint64_t share) {
  constexpr uint64_t kSmallestSegment = size_t{64} << 10U;
  firstLine_ += std::exchange(lines_, 0);
  size_ = 0;
  segmentSize_ = std::clamp<uint64_t>(share / 8, kSmallestSegment, kLargestSegment);
  return trimOutput(folder_, share - std::min(share, segmentSize_));
}

}  // namespace inquest
