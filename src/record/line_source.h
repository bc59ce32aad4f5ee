#pragma once

#include <functional>

#include "base/time.h"
#include "os/descriptor.h"

namespace inquest {

/// Whole lines from a pipe or a socket, which it never waits for.
class LineSource {
 public:
  LineSource(Descriptor source, size_t longestLine);

  /// Gives the lines that have come, each with its line feed; a line that is too long is broken. Valid until the next
  /// call.
  std::string_view read(Instant now);
  /// Also an unfinished line, once it has waited that long or the source has ended.
  std::string_view takeUnfinished(Instant now, Duration patience);

  /// The next read gives these last bytes again.
  void putBack(size_t count) { given_ -= count; }

  bool isOpen() const { return static_cast<bool>(source_); }
  /// The last read found nothing.
  bool isDry() const { return isDry_; }
  const Descriptor& descriptor() const { return source_; }

 private:
  Descriptor source_;
  size_t longestLine_;
  std::string bytes_;
  size_t given_ = 0;
  Instant unfinishedSince_;
  bool isDry_ = true;
};

}  // namespace inquest
