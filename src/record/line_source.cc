#include "record/line_source.h"

#include <fcntl.h>
#include <sys/ioctl.h>

namespace inquest {

LineSource::LineSource(Descriptor source, size_t longestLine) : source_(std::move(source)), longestLine_(longestLine) {
  fcntl(source_.get(), F_SETFL, fcntl(source_.get(), F_GETFL) | O_NONBLOCK);
}

std::string_view LineSource::read(Instant now) {
  constexpr int kLargestRead = 1 << 19;
  bytes_.erase(0, std::exchange(given_, 0));
  const size_t held = bytes_.size();
  int waiting = 0;
  if (source_) ioctl(source_.get(), FIONREAD, &waiting);
  bytes_.resize(held + static_cast<size_t>(std::clamp(waiting, 1, kLargestRead)));
  const ssize_t count = source_ ? TEMP_FAILURE_RETRY(::read(source_.get(), &bytes_[held], bytes_.size() - held)) : 0;
  if (count == 0 || (count < 0 && errno != EAGAIN)) source_ = Descriptor();
  isDry_ = count <= 0;
  bytes_.resize(held + static_cast<size_t>(std::max<ssize_t>(count, 0)));
  given_ = bytes_.rfind('\n') + 1;
  if (held == 0 || given_ > 0) unfinishedSince_ = now;
  if (bytes_.size() - given_ > longestLine_) given_ = bytes_.append(1, '\n').size();
  return std::string_view(bytes_).substr(0, given_);
}

std::string_view LineSource::takeUnfinished(Instant now, Duration patience) {
  bytes_.erase(0, std::exchange(given_, 0));
  if (bytes_.empty() || (source_ && now - unfinishedSince_ < patience)) return {};
  given_ = bytes_.append(1, '\n').size();
  return bytes_;
}

}  // namespace inquest
