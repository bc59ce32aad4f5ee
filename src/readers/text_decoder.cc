#include "readers/text_decoder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/encoding.h"
#include "base/text.h"

namespace inquest {
namespace {

class Utf16Stream final : public ByteStream {
 public:
  Utf16Stream(std::unique_ptr<ByteStream> inner, bool bigEndian) : inner_(std::move(inner)), bigEndian_(bigEndian) {}

  Result<size_t> read(std::span<char> into) override {
    while (position_ == decoded_.size()) {
      std::array<char, kChunk> chunk{};
      auto count = inner_->read(chunk);
      if (!count || *count == 0) return count;
      decoded_.clear();
      position_ = 0;
      for (const char byte : std::span(chunk).first(*count)) addByte(static_cast<uint8_t>(byte));
    }
    const size_t count = decoded_.copy(into.data(), into.size(), position_);
    position_ += count;
    return count;
  }

 private:
  static constexpr size_t kChunk = 16384;

  void addByte(uint32_t byte) {
    if (!firstByte_) {
      firstByte_ = byte;
      return;
    }
    const uint32_t unit = bigEndian_ ? (*firstByte_ << 8U) | byte : (byte << 8U) | *firstByte_;
    firstByte_.reset();
    const uint32_t high = std::exchange(highSurrogate_, 0);
    if ((unit & 0xfc00U) == 0xd800U) {
      highSurrogate_ = unit;
    } else if ((unit & 0xfc00U) != 0xdc00U) {
      if (unit != 0xfeffU) appendUtf8(decoded_, unit);
    } else if (high != 0) {
      appendUtf8(decoded_, 0x10000U + ((high & 0x3ffU) << 10U) + (unit & 0x3ffU));
    }
  }

  std::unique_ptr<ByteStream> inner_;
  bool bigEndian_;
  std::optional<uint32_t> firstByte_;
  uint32_t highSurrogate_ = 0;
  std::string decoded_;
  size_t position_ = 0;
};

class ReturnsAsLineFeeds final : public ByteStream {
 public:
  explicit ReturnsAsLineFeeds(std::unique_ptr<ByteStream> inner) : inner_(std::move(inner)) {}

  Result<size_t> read(std::span<char> into) override {
    auto count = inner_->read(into);
    std::ranges::replace(into.first(count.value_or(0)), '\r', '\n');
    return count;
  }

 private:
  std::unique_ptr<ByteStream> inner_;
};

/// A progress bar prints returns too, but starts with one, or is followed by a line feed in the end.
bool endsLinesWithReturns(PeekableStream& text) {
  constexpr size_t kLongestLook = size_t{16} << 20U;
  for (size_t size = 1024; size <= kLongestLook; size *= 4) {
    const std::string_view start = text.peek(size);
    if (start.starts_with('\r') || contains(start, "\n")) return false;
    if (start.size() < size) return contains(start, "\r");
  }
  return false;
}

std::unique_ptr<PeekableStream> asUtf8(std::unique_ptr<ByteStream> bytes) {
  auto stream = std::make_unique<PeekableStream>(std::move(bytes));
  const std::string_view start = stream->peek(kEncodingSample);
  const Encoding encoding = encodingOf(start);
  if (encoding != Encoding::kUtf8)
    return std::make_unique<PeekableStream>(
        std::make_unique<Utf16Stream>(std::move(stream), encoding == Encoding::kUtf16Big));
  if (start.starts_with(kByteOrderMark)) stream->discard(kByteOrderMark.size());
  return stream;
}

}  // namespace

std::unique_ptr<ByteStream> decodeText(std::unique_ptr<ByteStream> bytes) {
  std::unique_ptr<PeekableStream> text = asUtf8(std::move(bytes));
  if (endsLinesWithReturns(*text)) return std::make_unique<ReturnsAsLineFeeds>(std::move(text));
  return text;
}

std::string decodeText(const std::string& bytes) {
  PeekableStream text(decodeText(std::make_unique<MemoryStream>(bytes)));
  return std::string(text.peek(2 * bytes.size()));
}

}  // namespace inquest
