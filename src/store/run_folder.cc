#include "store/run_folder.h"

#include <sys/stat.h>

#include <filesystem>

#include <fmt/format.h>

#include "base/text_ends.h"
#include "base/url.h"
#include "os/small_files.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

std::vector<std::string> bundlesIn(const std::string& folder) {
  std::vector<std::string> paths;
  for (const std::string& name : namesIn(folder)) {
    if (name.ends_with(".tar.gz")) paths.push_back(fmt::format("{}/{}", folder, name));
  }
  return paths;
}

}  // namespace

RunFolder::RunFolder(const std::string& stateDir, const std::string& id)
    : path_(fmt::format("{}/runs/run-{}", serverFolder(stateDir), urlEncoded(id))) {}

Result<void> RunFolder::prepare() const { return makeFolder(path_ + "/logs", S_IRWXU); }

std::string RunFolder::bundle(int revision) const { return fmt::format("{}/revision-{:06}.tar.gz", path_, revision); }

std::string RunFolder::latestBundle() const {
  const std::vector<std::string> paths = bundlesIn(path_);
  return paths.empty() ? "" : paths.back();
}

uint64_t RunFolder::trim(uint64_t quota) const {
  constexpr size_t kMostRevisions = 10;
  constexpr uint64_t kLeastOfALog = 8192;
  const std::vector<std::string> bundles = bundlesIn(path_);
  std::vector<std::pair<std::optional<Instant>, std::string>> logs;
  for (const std::string& name : namesIn(path_ + "/logs")) logs.emplace_back(modificationTime(log(name)), log(name));
  std::ranges::sort(logs);
  uint64_t size = fileSize(report());
  for (const std::string& path : bundles) size += fileSize(path);
  for (const auto& [time, path] : logs) size += fileSize(path);
  const auto drop = [&](const std::string& path) {
    size -= std::min(size, fileSize(path));
    unlink(path.c_str());
  };
  for (size_t index = 1; index + 1 < bundles.size(); ++index) {
    if (size > quota || bundles.size() - index >= kMostRevisions) drop(bundles[index]);
  }
  // Any log may be the culprit's, so each keeps its ends.
  uint64_t others = size;
  for (const auto& [time, path] : logs) others -= std::min(others, fileSize(path));
  const uint64_t share = std::max<uint64_t>((quota - std::min(quota, others)) / (logs.size() + 1), kLeastOfALog);
  for (const auto& [time, path] : logs) {
    const uint64_t before = fileSize(path);
    if (size > quota && before > share && readRegularFile(path).and_then([&, &file = path](const std::string& text) {
          return replaceFile(file, endsOf(text, share));
        }))
      size -= before - std::min(before, fileSize(path));
  }
  for (const auto& [time, path] : logs) {
    if (size > quota) drop(path);
  }
  return size;
}

void RunFolder::remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace inquest
