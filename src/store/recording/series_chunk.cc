#include "store/recording/series_chunk.h"

#include <zstd.h>

#include <bit>
#include <cmath>
#include <memory>

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace inquest {
namespace {

using std::chrono::milliseconds;
constexpr size_t kLargestChunk = size_t{64} << 20U;
constexpr size_t kWordsOfPoint = 3;

/// Neighbouring values share their high bytes, and a lone sample's three values are the same. Putting like bytes side
/// by side turns that into runs of zeros.
void appendValues(std::string& out, std::span<const Point> points) {
  const size_t start = out.size();
  const size_t count = points.size();
  out.resize(start + count * kWordsOfPoint * 4);
  uint32_t last = 0;
  for (size_t index = 0; index < count; ++index) {
    const auto mean = std::bit_cast<uint32_t>(points[index].mean);
    const std::array words = {mean ^ std::exchange(last, mean), std::bit_cast<uint32_t>(points[index].min) ^ mean,
                              std::bit_cast<uint32_t>(points[index].max) ^ mean};
    for (size_t plane = 0; plane < kWordsOfPoint * 4; ++plane)
      out[start + plane * count + index] = static_cast<char>(words.at(plane / 4) >> (plane % 4 * 8));
  }
}

void readValues(const char* planes, std::span<Point> points) {
  const size_t count = points.size();
  const auto wordAt = [&](size_t word, size_t index) {
    const char* first = planes + word * 4 * count + index;
    const auto byte = [&](size_t plane) { return uint32_t{static_cast<uint8_t>(first[plane * count])}; };
    return byte(0) | byte(1) << 8U | byte(2) << 16U | byte(3) << 24U;
  };
  uint32_t mean = 0;
  for (size_t index = 0; index < count; ++index) {
    mean ^= wordAt(0, index);
    points[index].mean = std::bit_cast<float>(mean);
    points[index].min = std::bit_cast<float>(mean ^ wordAt(1, index));
    points[index].max = std::bit_cast<float>(mean ^ wordAt(2, index));
  }
}

std::string unpackFrame(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kLargestChunk) return {};
  std::string bytes(size, '\0');
  return ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size()) == size
             ? bytes
             : std::string();
}

}  // namespace

std::string encodeChunk(const ChunkPoints& series) {
  std::string plain;
  const auto put = [&](uint64_t number) { protozero::add_varint_to_buffer(&plain, number); };
  for (size_t number = 0; number < series.size(); ++number) {
    if (series[number].empty()) continue;
    put(number);
    put(series[number].size());
    int64_t last = 0;
    for (const Point& point : series[number]) {
      const int64_t time = std::chrono::floor<milliseconds>(point.time.time_since_epoch()).count();
      put(protozero::encode_zigzag64(time - std::exchange(last, time)));
    }
    for (const Point& point : series[number]) put(point.count);
    appendValues(plain, series[number]);
  }
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size());
  frame.resize(ZSTD_isError(size) == 0 ? size : 0);
  return frame;
}

void decodeChunk(std::string_view frame, const std::function<void(size_t, std::span<const Point>)>& visit) {
  // Milliseconds up to the year 2500, so that no sum of them overflows.
  constexpr uint64_t kTimeMask = (uint64_t{1} << 44U) - 1;
  const std::string plain = unpackFrame(frame);
  const char* next = plain.data();
  const char* end = next + plain.size();
  const auto take = [&] { return protozero::decode_varint(&next, end); };
  std::vector<Point> points;
  try {
    while (next != end) {
      const uint64_t number = take();
      const uint64_t count = take();
      if (count > static_cast<size_t>(end - next) / (kWordsOfPoint * 4)) return;
      points.resize(count);
      uint64_t time = 0;
      for (Point& point : points) {
        time = (time + static_cast<uint64_t>(protozero::decode_zigzag64(take()))) & kTimeMask;
        point.time = Instant(milliseconds(time));
      }
      for (Point& point : points) point.count = static_cast<uint32_t>(take());
      if (count * kWordsOfPoint * 4 > static_cast<size_t>(end - next)) return;
      readValues(next, points);
      next += count * kWordsOfPoint * 4;
      visit(number, points);
    }
  } catch (const protozero::exception&) {
    return;
  }
}

}  // namespace inquest
