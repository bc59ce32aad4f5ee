#include "base/line_count.h"

#include "base/vectorized.h"

namespace inquest {

INQUEST_VECTORIZED uint32_t countLineFeeds(std::string_view text) {
  constexpr size_t kChunk = 224;  // few enough for a count in one byte, which vectorises well
  uint32_t total = 0;
  for (size_t start = 0; start < text.size(); start += kChunk) {
    uint8_t count = 0;
    for (const char c : text.substr(start, kChunk)) count = static_cast<uint8_t>(count + (c == '\n' ? 1 : 0));
    total += count;
  }
  return total;
}

}  // namespace inquest
