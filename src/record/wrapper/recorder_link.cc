#include "record/wrapper/recorder_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <random>

#include <fmt/format.h>

#include "readers/document.h"

namespace inquest {
namespace {

/// The first is for reading.
std::array<Descriptor, 2> pipeEnds() {
  std::array ends = {-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

[[noreturn]] void becomeRecorder(std::initializer_list<std::pair<int, int>> places, const std::string& socketName,
                                 pid_t wrapper) {
  constexpr int kAbovePlaces = 16;
  std::vector<std::pair<int, int>> moved(places);
  for (auto& [from, to] : moved) from = fcntl(from, F_DUPFD_CLOEXEC, kAbovePlaces);
  for (const auto& [from, to] : moved) dup2(from, to);
  // Its name must not match a `pkill inquest`, which would then pass for a signal to the whole group.
  execl("/proc/self/exe", "run-recorder", "record", "--wrapped", "--pid", std::to_string(wrapper).c_str(), "--socket",
        socketName.c_str(), nullptr);
  _exit(EXIT_FAILURE);
}

}  // namespace

RecorderLink::RecorderLink(const Launch& launch)
    : socketName_(fmt::format("run-{}-{:08x}", getpid(), std::random_device()())) {
  constexpr int kPatienceMilliseconds = 3000;
  std::array ends = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  messages_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    auto [out, err, signals] = std::array{pipeEnds(), pipeEnds(), pipeEnds()};
    const pid_t wrapper = getpid();
    pid_ = fork();
    if (pid_ == 0)
      becomeRecorder({{theirs.get(), STDIN_FILENO},
                      {theirs.get(), STDOUT_FILENO},
                      {out[0].get(), kRecordedStdout},
                      {err[0].get(), kRecordedStderr},
                      {signals[1].get(), kSignalReports}},
                     socketName_, wrapper);
    outputs_ = {std::move(out[1]), std::move(err[1])};
    signalReports_ = std::move(signals[0]);
  }
  const timeval patience{1, 0};
  setsockopt(messages_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  tell(launchAsJson(launch).as_object());
  std::array<char, 512> answer{};
  if (pollfd watched{messages_.get(), POLLIN, 0};
      poll(&watched, 1, kPatienceMilliseconds) > 0 && read(messages_.get(), answer.data(), answer.size() - 1) > 0)
    runId_ = textAt(parseJson(answer.data()), "run");
}

void RecorderLink::tell(const JsonObject& message, bool mayBeLost) const {
  if (pollfd room{messages_.get(), POLLOUT, 0}; mayBeLost && poll(&room, 1, 0) <= 0) return;
  messages_.writeAll(packJson(message) + "\n");
}

std::optional<bool> RecorderLink::alsoGot(int signal) {
  using std::chrono::milliseconds;
  using Clock = std::chrono::steady_clock;
  const Clock::time_point asked = Clock::now();
  const Clock::time_point deadline = asked + milliseconds(100);
  pollfd watched{signalReports_.get(), POLLIN, 0};
  while (poll(&watched, 1, static_cast<int>(std::max<int64_t>((deadline - Clock::now()) / milliseconds(1), 0))) > 0) {
    SignalReport report;
    if (read(signalReports_.get(), &report, sizeof report) != sizeof report) return std::nullopt;
    if (report.signal == signal && asked - report.time < milliseconds(500)) return true;
  }
  return false;
}

}  // namespace inquest
