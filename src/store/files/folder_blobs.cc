#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "bundle/bundle.h"
#include "os/small_files.h"
#include "store/files/blob_store.h"

namespace inquest {

void FolderBlobs::put(const std::string& key, std::string_view bytes) {
  const std::string path = root_ + key;
  orThrow(makeFolder(path.substr(0, path.rfind('/')), S_IRWXU).and_then([&] { return replaceFile(path, bytes); }));
}

std::optional<std::string> FolderBlobs::get(const std::string& key) {
  const std::string path = root_ + key;
  auto bytes = readRegularFile(path, kLargestBundle);
  if (!bytes && access(path.c_str(), F_OK) != 0) return std::nullopt;
  // It may have appeared just now.
  return bytes ? std::move(*bytes) : orThrow(readRegularFile(path, kLargestBundle));
}

void FolderBlobs::remove(const std::string& key) { unlink((root_ + key).c_str()); }

std::vector<StoredFile> FolderBlobs::list(const std::string& folder) {
  std::vector<StoredFile> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(root_ + folder, error), end; !error && entry != end;
       entry.increment(error)) {
    struct stat status{};
    if (stat(entry->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    const auto modified =
        std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    files.push_back({entry->path().string().substr(root_.size()), static_cast<uint64_t>(status.st_size),
                     Instant(std::chrono::floor<Duration>(modified))});
  }
  std::ranges::sort(files, {}, &StoredFile::name);
  return files;
}

void FolderBlobs::removeAll(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(root_ + folder, ignored);
}

}  // namespace inquest
