#include "record/wrapper/terminal_mirror.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>
#include <cstring>

namespace inquest {
namespace {

bool takeKeysAlike(const termios& a, const termios& b) {
  return a.c_iflag == b.c_iflag && a.c_lflag == b.c_lflag && a.c_cc[VMIN] == b.c_cc[VMIN] &&
         a.c_cc[VTIME] == b.c_cc[VTIME];
}

int unreadKeysOf(int terminal) {
  int count = 0;
  return ioctl(terminal, FIONREAD, &count) == 0 ? count : 0;
}

}  // namespace

TerminalMirror::TerminalMirror(int master) : master_(master) {
  tcgetattr(master_, &usual_);
  last_ = usual_;
}

void TerminalMirror::restore() {
  if (saved_ && tcgetpgrp(STDIN_FILENO) == getpgrp()) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
  saved_.reset();
}

void TerminalMirror::passKeys() {
  constexpr int kLooksOfPatience = 3;
  looksWithKeys_ = unreadKeysOf(STDIN_FILENO) > 0 ? looksWithKeys_ + 1 : 0;
  if (looksWithKeys_ < (hasPassedKeys_ ? 1 : kLooksOfPatience)) return;
  // If the last were not taken there either, the program reads the real terminal, and is only busy.
  if (unreadKeysOf(Descriptor(ioctl(master_, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)).get()) > 0) return;
  const Descriptor keyboard(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 64> keys{};
  if (const ssize_t count = read(keyboard.get(), keys.data(), keys.size()); count > 0)
    hasPassedKeys_ = write(master_, keys.data(), static_cast<size_t>(count)) > 0;
}

void TerminalMirror::look() {
  termios wanted{};
  termios real{};
  if (tcgetattr(master_, &wanted) != 0 || tcgetpgrp(STDIN_FILENO) != getpgrp()) return;
  if (takeKeysAlike(wanted, usual_)) {
    restore();
  } else if (!takeKeysAlike(wanted, last_) && tcgetattr(STDIN_FILENO, &real) == 0) {
    if (!saved_) saved_ = real;
    real.c_iflag = wanted.c_iflag;
    real.c_lflag = wanted.c_lflag;
    std::memcpy(&real.c_cc, &wanted.c_cc, sizeof real.c_cc);
    tcsetattr(STDIN_FILENO, TCSANOW, &real);
    hasPassedKeys_ = false;
  }
  last_ = wanted;
  if (saved_ && (wanted.c_lflag & tcflag_t{ICANON}) == 0) passKeys();
}

}  // namespace inquest
