#include "record/wrapper/output_copy.h"

#include <fcntl.h>
#include <poll.h>

#include <fmt/format.h>

namespace inquest {

bool becomesReady(int descriptor, int16_t event, int milliseconds) {
  pollfd watched{descriptor, event, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) > 0;
}

OutputCopy::OutputCopy(Descriptor pipe) : pipe_(std::move(pipe)) {
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  fcntl(pipe_.get(), F_SETPIPE_SZ, kWidePipe);
}

std::string_view OutputCopy::write(std::string_view bytes) {
  // What 5 MB a second would take.
  constexpr std::chrono::nanoseconds kEarnedByByte(200);
  while (pipe_ && !bytes.empty()) {
    const ssize_t count = ::write(pipe_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
      credit_ = std::min<Clock::duration>(credit_ + count * kEarnedByByte, kLongestWait);
    } else if (errno != EAGAIN) {
      pipe_ = Descriptor();
    } else if (credit_ < std::chrono::milliseconds(1)) {
      return bytes;
    } else {
      const Clock::time_point start = Clock::now();
      becomesReady(pipe_.get(), POLLOUT, static_cast<int>(credit_ / std::chrono::milliseconds(1)));
      credit_ -= Clock::now() - start;
    }
  }
  return {};
}

void OutputCopy::catchUp() {
  if (dropped_ > 0) {
    // A write this short is whole or nothing.
    if (!write(fmt::format("\n[inquest could not record {} bytes]\n", dropped_)).empty()) return;
    dropped_ = 0;
  }
  backlog_.erase(0, backlog_.size() - write(backlog_).size());
}

void OutputCopy::add(std::string_view bytes) {
  constexpr size_t kKept = size_t{512} << 10U;
  if (backlog_.empty()) {
    backlog_ = write(bytes);
    return;
  }
  backlog_ += bytes;
  catchUp();
  if (backlog_.size() > 2 * kKept) {
    dropped_ += backlog_.size() - kKept;
    backlog_.erase(0, backlog_.size() - kKept);
  }
}

void OutputCopy::close() {
  credit_ = kLongestWait;
  catchUp();
  pipe_ = Descriptor();
}

}  // namespace inquest
