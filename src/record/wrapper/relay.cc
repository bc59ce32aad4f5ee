#include "record/wrapper/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include <fmt/format.h>

namespace inquest {
namespace {

constexpr int kPipeSize = 1 << 20;
constexpr size_t kRelayBuffer = size_t{256} << 10U;

bool becomesReady(int descriptor, int16_t event, int milliseconds) {
  pollfd watched{descriptor, event, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) > 0;
}

/// It is nobody's controlling terminal, so keys and job control stay with the real one.
std::pair<Descriptor, Descriptor> terminalLike(int stream) {
  Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  std::array<char, 64> name{};
  termios modes{};
  if (!master || unlockpt(master.get()) != 0 || ptsname_r(master.get(), name.data(), name.size()) != 0 ||
      tcgetattr(stream, &modes) != 0)
    return {Descriptor(), Descriptor()};
  Descriptor slave(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  // The real terminal turns the line feeds.
  modes.c_oflag &= ~tcflag_t{OPOST};
  tcsetattr(slave.get(), TCSANOW, &modes);
  return {std::move(master), std::move(slave)};
}

std::pair<Descriptor, Descriptor> widePipe() {
  std::array ends = {-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) fcntl(ends[0], F_SETPIPE_SZ, kPipeSize);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

std::optional<Relay> Relay::open(int stream, Descriptor copy) {
  auto [ours, theirs] = isatty(stream) == 1 ? terminalLike(stream) : widePipe();
  if (!ours || !theirs) return std::nullopt;
  fcntl(copy.get(), F_SETFL, O_NONBLOCK);
  fcntl(copy.get(), F_SETPIPE_SZ, kPipeSize);
  Relay relay(stream, std::move(ours), std::move(theirs), std::move(copy));
  relay.copyWindowSize();
  return relay;
}

void Relay::copyWindowSize() const {
  if (winsize size{}; ioctl(stream_, TIOCGWINSZ, &size) == 0) ioctl(ours_.get(), TIOCSWINSZ, &size);
}

void Relay::copyToRecorder(std::string_view bytes) {
  constexpr int kPatienceMilliseconds = 500;
  if (dropped_ > 0) {
    const std::string note = fmt::format("\n[inquest could not record {} bytes]\n", dropped_);
    if (write(copy_.get(), note.data(), note.size()) < 0) {
      dropped_ += bytes.size();
      return;
    }
    dropped_ = 0;
  }
  while (copy_ && !bytes.empty()) {
    const ssize_t count = write(copy_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno != EAGAIN) {
      copy_ = Descriptor();
    } else if (!becomesReady(copy_.get(), POLLOUT, kPatienceMilliseconds)) {
      // Its storage hangs. The command waits for it once, and not again until it has caught up.
      dropped_ = bytes.size();
      return;
    }
  }
}

size_t Relay::passSome(std::string& buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(ours_.get(), buffer.data(), buffer.size()));
  const std::string_view bytes(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  bool isOpen = count > 0;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(stream_, rest.data(), rest.size()));
    if (written >= 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EAGAIN || !becomesReady(stream_, POLLOUT, -1)) {
      // With its reader gone, the command must get SIGPIPE as it would have.
      isOpen = errno != EPIPE;
      break;
    }
  }
  if (isOpen || !bytes.empty()) copyToRecorder(bytes);
  if (!isOpen) ours_ = Descriptor();
  return isOpen ? bytes.size() : 0;
}

void Relay::pump(const Descriptor& ended) {
  std::string buffer(kRelayBuffer, '\0');
  std::array<pollfd, 2> watched = {{{ours_.get(), POLLIN, 0}, {ended.get(), POLLIN, 0}}};
  while (ours_ && TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) > 0 && watched[1].revents == 0)
    passSome(buffer);
  for (size_t passed = 0; ours_ && passed <= kPipeSize && becomesReady(ours_.get(), POLLIN, 0);)
    passed += passSome(buffer);
  copy_ = Descriptor();
}

void Relay::leaveBehind() {
  if (!ours_ || fork() != 0) return;
  constexpr int kHighestDescriptor = 64;
  for (int other = 0; other < kHighestDescriptor; ++other) {
    if (other != stream_ && other != ours_.get()) close(other);
  }
  for (std::string buffer(kRelayBuffer, '\0'); passSome(buffer) > 0;) {
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace inquest
