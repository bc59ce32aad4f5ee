#include "os/small_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <thread>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

tl::unexpected<Error> failureAt(const std::string& path) { return failure(path + ": " + lastSystemError()); }

std::string wholeSizeOf(size_t bytes) {
  return bytes >> 20U > 0 ? fmt::format("{} MB", bytes >> 20U) : fmt::format("{} kB", bytes >> 10U);
}

bool othersCanWrite(const struct stat& status) {
  const bool isOthersGroup = status.st_gid != 0 && status.st_gid != getegid();
  return (status.st_uid != 0 && status.st_uid != geteuid()) || (status.st_mode & S_IWOTH) != 0 ||
         (isOthersGroup && (status.st_mode & S_IWGRP) != 0);
}

Result<std::string> readChecked(const std::string& path, size_t limit, bool mustBeTrusted) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return failureAt(path);
  if (!S_ISREG(status.st_mode)) return failure(path + ": not a regular file");
  if (mustBeTrusted && othersCanWrite(status)) return failure(path + ": another user can write to it");
  std::string bytes;
  std::array<char, 16384> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), chunk.size()));
    if (count < 0) return failureAt(path);
    if (count == 0) return bytes;
    bytes.append(chunk.data(), static_cast<size_t>(count));
    if (bytes.size() > limit) return failure(fmt::format("{}: larger than the limit of {}", path, wholeSizeOf(limit)));
  }
}

}  // namespace

Result<std::string> readRegularFile(const std::string& path, size_t limit) { return readChecked(path, limit, false); }
Result<std::string> readTrustedFile(const std::string& path) { return readChecked(path, kLargestStateFile, true); }

Result<void> replaceFile(const std::string& path, std::string_view bytes) {
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return failureAt(path);
  if (file.writeAll(bytes) && fdatasync(file.get()) == 0 && rename(temporary.c_str(), path.c_str()) == 0) return {};
  auto error = failureAt(path);
  unlink(temporary.c_str());
  return error;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each part of the path
Result<void> makeFolder(const std::string& path, mode_t mode) {
  constexpr mode_t kOpenToRead = 0755;
  if (access(path.c_str(), F_OK) == 0) return {};
  if (const std::string parent = std::filesystem::path(path).parent_path(); !parent.empty() && parent != path) {
    if (auto made = makeFolder(parent, kOpenToRead); !made) return made;
  }
  if (mkdir(path.c_str(), mode) != 0) return errno == EEXIST ? Result<void>() : failureAt(path);
  // The umask would shut users out of a shared folder.
  return chmod(path.c_str(), mode) == 0 ? Result<void>() : failureAt(path);
}

bool isOwnFolder(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Result<void> makeOwnFolder(const std::string& path) {
  return makeFolder(path, S_IRWXU).and_then([&]() -> Result<void> {
    if (isOwnFolder(path)) return {};
    return failure(path + ": another user owns it, or can write to it");
  });
}

std::vector<std::string> namesIn(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (!isOneOf(entry->d_name, {".", ".."})) names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<Instant> modificationTime(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Instant(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec / 1000));
}

void setModificationTime(const std::string& path, Instant time) {
  std::error_code ignored;
  std::filesystem::last_write_time(path, std::chrono::file_clock::from_sys(time), ignored);
}

Result<Descriptor> lockFile(const std::string& path, Duration patience) {
  constexpr std::chrono::milliseconds kPause(20);
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  if (!file) return failureAt(path);
  struct flock whole{};
  whole.l_type = F_WRLCK;
  for (; fcntl(file.get(), F_SETLK, &whole) != 0; patience -= kPause) {
    if (errno != EAGAIN && errno != EACCES) return failureAt(path);
    if (patience <= Duration()) return failure(path + ": another inquest holds it");
    std::this_thread::sleep_for(kPause);
  }
  return file;
}

}  // namespace inquest
