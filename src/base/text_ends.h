#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace inquest {

/// The start and the end of a text of any length, in whole lines. The start says who ran where, and the end why it
/// stopped.
class TextEnds {
 public:
  explicit TextEnds(size_t limit) : limit_(limit) {}

  void add(std::string_view part);
  std::string finish();

 private:
  void cut();

  size_t limit_;
  std::string start_;
  std::string rest_;
  uint64_t cutLines_ = 0;
  bool isCut_ = false;
};

std::string endsOf(std::string_view text, size_t limit);

}  // namespace inquest
