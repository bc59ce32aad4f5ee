#include "base/text_ends.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace inquest {

void TextEnds::add(std::string_view part) {
  rest_ += part;
  if (rest_.size() > 2 * limit_) cut();
}

void TextEnds::cut() {
  if (!std::exchange(isCut_, true)) {
    start_ = rest_.substr(0, rest_.rfind('\n', limit_ / 8) + 1);
    rest_.erase(0, start_.size());
  }
  size_t from = rest_.size() - std::min(rest_.size(), limit_ - std::min(limit_, start_.size()));
  if (const size_t next = rest_.find('\n', from); next != std::string::npos && next + 1 < rest_.size()) from = next + 1;
  cutLines_ += static_cast<uint64_t>(std::ranges::count(std::string_view(rest_).substr(0, from), '\n'));
  rest_.erase(0, from);
}

std::string TextEnds::finish() {
  if (start_.size() + rest_.size() > limit_) cut();
  return isCut_ ? fmt::format("{}[inquest cut {} lines]\n{}", start_, cutLines_, rest_) : std::move(rest_);
}

std::string endsOf(std::string_view text, size_t limit) {
  TextEnds ends(limit);
  ends.add(text);
  return ends.finish();
}

}  // namespace inquest
