#include "record/wrapper/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include <fmt/format.h>

#include "os/stop_signal.h"

namespace inquest {
namespace {

constexpr size_t kRelayBuffer = size_t{256} << 10U;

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
  if (pipe2(ends.data(), O_CLOEXEC) == 0) fcntl(ends[0], F_SETPIPE_SZ, kWidePipe);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

std::unique_ptr<Relay> Relay::open(int stream, Descriptor copy) {
  auto [ours, theirs] = isatty(stream) == 1 ? terminalLike(stream) : widePipe();
  if (!ours || !theirs) return nullptr;
  auto relay = std::make_unique<Relay>(stream, std::move(ours), std::move(theirs), std::move(copy));
  relay->copyWindowSize();
  return relay;
}

void Relay::copyWindowSize() const {
  if (winsize size{}; ioctl(stream_, TIOCGWINSZ, &size) == 0) ioctl(ours_.get(), TIOCSWINSZ, &size);
}

bool Relay::writeOn(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(stream_, bytes.data(), bytes.size()));
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      return false;
    } else if (errno != EAGAIN || !becomesReady(stream_, POLLOUT, -1)) {
      if (!std::exchange(hasLostOutput_, true)) say("cannot pass the command's output on: " + lastSystemError());
      break;
    }
  }
  return true;
}

void Relay::passSome(std::string& buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(ours_.get(), buffer.data(), buffer.size()));
  const std::string_view bytes(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  isWriting_ = true;
  const bool hasReader = writeOn(bytes);
  isWriting_ = false;
  copy_.add(bytes);
  isOpen_ = count > 0 && hasReader;
  // The command must get SIGPIPE as it would have.
  if (!hasReader) ours_ = Descriptor();
}

void Relay::pump(const Descriptor& ended) {
  using Clock = std::chrono::steady_clock;
  std::string buffer(kRelayBuffer, '\0');
  while (isOpen_) {
    std::array<pollfd, 3> watched = {
        {{ours_.get(), POLLIN, 0}, {copy_.descriptorIfBehind(), POLLOUT, 0}, {ended.get(), POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) < 0 || watched[2].revents != 0) break;
    if (watched[0].revents != 0) passSome(buffer);
    if (watched[1].revents != 0) copy_.catchUp();
  }
  for (size_t passed = 0; isOpen_ && passed <= kWidePipe && becomesReady(ours_.get(), POLLIN, 0);
       passed += buffer.size())
    passSome(buffer);
  // A `tee` that the command writes through has its last words only now.
  for (const auto deadline = Clock::now() + std::chrono::seconds(1); isOpen_ && Clock::now() < deadline;) {
    if (becomesReady(ours_.get(), POLLIN, 50)) passSome(buffer);
  }
  copy_.close();
}

void Relay::leaveBehind() {
  if (!isOpen_ || fork() != 0) return;
  constexpr int kHighestDescriptor = 64;
  for (int other = 0; other < kHighestDescriptor; ++other) {
    if (other != stream_ && other != ours_.get()) close(other);
  }
  for (std::string buffer(kRelayBuffer, '\0'); isOpen_;) passSome(buffer);
  _exit(EXIT_SUCCESS);
}

}  // namespace inquest
