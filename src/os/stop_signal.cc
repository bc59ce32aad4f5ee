#include "os/stop_signal.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

Result<Descriptor> catchStopSignals() {
  sigset_t endings{};
  sigemptyset(&endings);
  for (const int number : {SIGTERM, SIGINT}) sigaddset(&endings, number);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(signal(number, SIG_IGN));
  Descriptor stop(signalfd(-1, &endings, SFD_CLOEXEC));
  if (!stop) return failure("cannot wait for signals: " + lastSystemError());
  return stop;
}

bool waitForStop(const Descriptor& stop, Duration patience, int other) {
  std::array<pollfd, 2> watched = {{{stop.get(), POLLIN, 0}, {other, POLLIN, 0}}};
  const auto milliseconds =
      std::min<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(patience).count(), INT32_MAX);
  return poll(watched.data(), watched.size(), static_cast<int>(milliseconds)) > 0 && watched[0].revents != 0;
}

void say(std::string_view text) {
  Descriptor(dup(STDERR_FILENO)).writeAll(fmt::format("inquest: {}\n", printable(text)));
}

bool pauseFor(Duration span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace inquest
