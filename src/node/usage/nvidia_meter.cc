#include "node/usage/nvidia_meter.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/json.h"
#include "node/usage/nvml_service.h"
#include "readers/document.h"

namespace inquest {
namespace {

Device deviceOfNvmlNames(const Json& gpu) {
  return {.uuid = textAt(gpu, "uuid"),
          .pci = textAt(gpu, "pci"),
          .index = static_cast<int>(integerAt(gpu, "index").value_or(0)),
          .model = textAt(gpu, "model"),
          .driverVersion = textAt(gpu, "driver_version")};
}

GpuReading readingOfNvmlAnswer(const Json& gpu) {
  GpuReading reading{deviceOfNvmlNames(gpu)};
  if (const auto minor = integerAt(gpu, "minor")) reading.minor = static_cast<int>(*minor);
  for (const Json& uuid : itemsAt(gpu, "instances")) reading.aliases.push_back(textAt(uuid, ""));
  for (const auto& [metric, value] : gpu.at("gauges").as_object()) {
    reading.gauges[metric] = value.is_number() ? Result<double>(value.to_number<double>()) : failure(textAt(value, ""));
  }
  if (gpu.as_object().contains("processes")) reading.processes.emplace();
  for (const Json& process : itemsAt(gpu, "processes")) {
    auto& sum = (*reading.processes)[static_cast<pid_t>(integerAt(process, "pid").value_or(0))];
    if (const auto bytes = integerAt(process, "bytes")) sum = sum.value_or(0) + static_cast<double>(*bytes);
  }
  return reading;
}

}  // namespace

NvidiaMeter::NvidiaMeter(const CheckSettings& settings, SystemTree tree)
    : library_(settings.nvmlLibrary),
      patience_(std::min<Duration>(settings.timeout, std::chrono::seconds(2))),
      tree_(std::move(tree)) {}

void NvidiaMeter::fail(std::string problem, Instant now) {
  // The agent may start before the driver is installed.
  const Duration shortest = look_.isInstalled ? std::chrono::seconds(1) : std::chrono::seconds(60);
  pause_ = std::clamp<Duration>(pause_ * 2, shortest, std::chrono::minutes(5));
  failed_ = now;
  look_.problem = std::move(problem);
  isAnswered_ = false;
}

void NvidiaMeter::start(Instant now) {
  if (now >= failed_ && now - failed_ < pause_) return;
  auto child = startCompanion([&](const Descriptor& line) { serveNvml(library_, tree_, line); });
  if (!child) {
    fail(child.error().message, now);
    return;
  }
  child_ = std::move(*child);
  state_ = State::kIdle;
  look_.isInstalled = true;
}

void NvidiaMeter::take(std::string_view message, Instant now) {
  constexpr size_t kMostXids = 256;
  const Json answer = parseJson(message);
  if (const auto code = integerAt(answer, "xid")) {
    if (look_.xids.size() < kMostXids)
      look_.xids.push_back({Instant(Duration(integerAt(answer, "time").value_or(0))), static_cast<uint32_t>(*code),
                            deviceOfNvmlNames(answer.at("gpu"))});
  } else if (std::string problem = textAt(answer, "problem"); !problem.empty()) {
    look_.isInstalled = textAt(answer, "installed") != "false";
    fail(std::move(problem), now);
    state_ = State::kLeaving;
  } else if (state_ == State::kAsked) {
    look_.gpus.clear();
    for (const Json& gpu : itemsAt(answer, "gpus")) look_.gpus.push_back(readingOfNvmlAnswer(gpu));
    look_.problem = textAt(answer, "unopened");
    look_.isConfined = textAt(answer, "lists_all") != "true";
    isAnswered_ = true;
    pause_ = {};
    state_ = State::kIdle;
  }
}

void NvidiaMeter::receive(Clock::time_point deadline, Instant now) {
  while (state_ != State::kNoChild) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd line{child_.line.get(), POLLIN};
    const int ready = poll(&line, 1, state_ == State::kIdle ? 0 : static_cast<int>(std::max<int64_t>(left, 0)));
    if (ready < 0 && errno == EINTR) continue;
    if (ready <= 0) return;
    std::array<char, 16384> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
    const ssize_t count = TEMP_FAILURE_RETRY(::read(line.fd, bytes.data(), bytes.size()));
    if (count <= 0) {
      if (state_ != State::kLeaving) fail("the process that asks NVIDIA's driver crashed", now);
      ended_.push_back(std::exchange(child_, Companion()).pid);
      received_.clear();
      state_ = State::kNoChild;
      return;
    }
    received_.append(bytes.data(), static_cast<size_t>(count));
    for (size_t end = received_.find('\n'); end != std::string::npos; end = received_.find('\n')) {
      take(std::string_view(received_).substr(0, end), now);
      received_.erase(0, end + 1);
    }
  }
}

void NvidiaMeter::reap() {
  std::erase_if(ended_, [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
}

GpuLook NvidiaMeter::read(Instant now) {
  const Clock::time_point deadline = Clock::now() + patience_;
  isAnswered_ = false;
  // A late answer serves if the next is late too. A child that is overdue is not waited for again.
  receive(deadline_, now);
  if (state_ == State::kNoChild) start(now);
  if (state_ == State::kIdle) {
    send(child_.line.get(), "?", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    state_ = State::kAsked;
    deadline_ = deadline;
    receive(deadline_, now);
  }
  reap();
  if (!isAnswered_) {
    if (state_ != State::kNoChild) look_.problem = "NVIDIA's driver gave no answer in " + formatSpan(patience_);
    for (GpuReading& gpu : look_.gpus) {
      gpu.gauges.clear();
      gpu.processes.reset();
    }
  }
  GpuLook look = look_;
  look_.xids.clear();
  return look;
}

void NvidiaMeter::release() {
  if (state_ == State::kIdle || state_ == State::kAsked) {
    shutdown(child_.line.get(), SHUT_WR);
    if (state_ == State::kIdle) deadline_ = Clock::now() + patience_;
    state_ = State::kLeaving;
  }
  receive(Clock::now(), failed_);
  reap();
  look_.xids.clear();
}

}  // namespace inquest
