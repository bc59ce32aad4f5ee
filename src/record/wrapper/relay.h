#pragma once

#include <optional>

#include "os/descriptor.h"

namespace inquest {

/// Stands between the command and one of this process's output streams, and copies what passes to the recorder.
class Relay {
 public:
  /// With a terminal for a terminal, else a pipe. Nothing if neither can be had; the command then writes directly.
  static std::optional<Relay> open(int stream, Descriptor copy);

  int commandsEnd() const { return theirs_.get(); }
  void closeCommandsEnd() { theirs_ = Descriptor(); }
  void copyWindowSize() const;

  /// Until the stream ends, or `ended` is readable and what had been written is through.
  void pump(const Descriptor& ended);
  /// Goes on in another process, if something that the command left behind still holds the stream.
  void leaveBehind();

 private:
  Relay(int stream, Descriptor ours, Descriptor theirs, Descriptor copy)
      : stream_(stream), ours_(std::move(ours)), theirs_(std::move(theirs)), copy_(std::move(copy)) {}
  /// Gives the count, which is 0 once nothing more can pass.
  size_t passSome(std::string& buffer);
  void copyToRecorder(std::string_view bytes);

  int stream_;
  Descriptor ours_;
  Descriptor theirs_;
  Descriptor copy_;
  size_t dropped_ = 0;
};

}  // namespace inquest
