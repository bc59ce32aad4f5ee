#pragma once

#include <atomic>
#include <memory>

#include "record/wrapper/output_copy.h"

namespace inquest {

/// Stands between the command and one of this process's output streams, and copies what passes to the recorder.
class Relay {
 public:
  /// With a terminal for a terminal, else a pipe. Null if neither can be had; the command then writes directly.
  static std::unique_ptr<Relay> open(int stream, Descriptor copy);
  Relay(int stream, Descriptor ours, Descriptor theirs, Descriptor copy)
      : stream_(stream), ours_(std::move(ours)), theirs_(std::move(theirs)), copy_(std::move(copy)) {}

  int ownEnd() const { return ours_.get(); }
  int commandsEnd() const { return theirs_.get(); }
  void closeCommandsEnd() { theirs_ = Descriptor(); }
  void copyWindowSize() const;

  /// Until the stream ends, or a moment after `ended` has become readable.
  void pump(const Descriptor& ended);
  /// Goes on in another process, if something that the command left behind still holds the stream.
  void leaveBehind();

  /// The stream's reader is being waited for, so the command's silence is not its own.
  bool isWriting() const { return isWriting_; }
  bool hasLostOutput() const { return hasLostOutput_; }

 private:
  void passSome(std::string& buffer);
  /// False if the stream's reader has gone.
  bool writeOn(std::string_view bytes);

  int stream_;
  Descriptor ours_;
  Descriptor theirs_;
  OutputCopy copy_;
  bool isOpen_ = true;
  std::atomic<bool> isWriting_ = false;
  bool hasLostOutput_ = false;
};

}  // namespace inquest
