#pragma once

#include <termios.h>

#include <optional>

#include "os/descriptor.h"

namespace inquest {

/// A pager or a full-screen program sets its modes on its output, and may read its keys there too. That is the relay's
/// terminal, so its modes are copied to the real one, and keys that nobody takes from the real one are passed on.
class TerminalMirror {
 public:
  /// `master` is the relay's, and standard input is the real terminal.
  explicit TerminalMirror(int master);

  /// Many times a second.
  void look();
  void restore();

 private:
  void passKeys();

  int master_;
  termios usual_{};
  termios last_{};
  /// The real terminal's own, while it has the program's.
  std::optional<termios> saved_;
  int looksWithKeys_ = 0;
  bool hasPassedKeys_ = false;
};

}  // namespace inquest
