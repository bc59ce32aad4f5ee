#include "store/recording/part_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <bit>
#include <filesystem>

#include <re2/re2.h>

#include "base/text.h"
#include "os/descriptor.h"

namespace inquest {

static_assert(std::endian::native == std::endian::little, "records are stored as they lie in memory");

bool isPartFile(std::string_view name) {
  static const RE2 names(
      R"(events\.jsonl|series\.(?:names|data|index|head-\d{1,9})|output-\d{12}\.(?:log|index)|evidence-[\w.-]{1,100})");
  return RE2::FullMatch(name, names);
}

std::string asFileName(std::string_view text) {
  constexpr size_t kLongestName = 100;
  std::string name(text.substr(0, kLongestName));
  std::ranges::replace_if(name, [](char c) { return !isWordChar(c) && c != '.' && c != '-'; }, '_');
  if (!name.empty() && !isAlnum(name.front())) name.front() = 'x';
  return name;
}

Result<uint64_t> appendToFile(const std::string& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  const off_t before = file ? lseek(file.get(), 0, SEEK_END) : -1;
  if (before >= 0 && file.writeAll(bytes)) return static_cast<uint64_t>(before);
  auto error = failure(path + ": " + lastSystemError());
  if (before >= 0) std::ignore = ftruncate(file.get(), before);
  return error;
}

std::string readRange(const std::string& path, uint64_t offset, size_t count) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || offset >= static_cast<uint64_t>(status.st_size)) return {};
  std::string bytes(std::min<uint64_t>(count, static_cast<uint64_t>(status.st_size) - offset), '\0');
  const ssize_t got = TEMP_FAILURE_RETRY(pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

uint64_t fileSize(const std::string& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

uint64_t folderSize(const std::string& path) {
  uint64_t size = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    size += fileSize(entry->path());
  return size;
}

}  // namespace inquest
