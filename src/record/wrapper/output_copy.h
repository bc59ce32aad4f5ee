#pragma once

#include <chrono>

#include "os/descriptor.h"

namespace inquest {

/// The pipe that takes a copy of the output to the recorder. The command waits for it only while it keeps up a good
/// rate; otherwise the older bytes are dropped, since the last are what explains a failure.
class OutputCopy {
 public:
  explicit OutputCopy(Descriptor pipe);

  void add(std::string_view bytes);
  /// To wait on for room; -1 if nothing is waiting.
  int descriptorIfBehind() const { return backlog_.empty() ? -1 : pipe_.get(); }
  void catchUp();
  void close();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLongestWait{2};

  /// Gives what it could not write.
  std::string_view write(std::string_view bytes);

  Descriptor pipe_;
  std::string backlog_;
  size_t dropped_ = 0;
  /// How long it may still wait.
  Clock::duration credit_ = kLongestWait;
};

constexpr int kWidePipe = 1 << 20;
bool becomesReady(int descriptor, int16_t event, int milliseconds);

}  // namespace inquest
