#include "store/recording/local_runs.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "os/descriptor.h"
#include "os/small_files.h"
#include "store/recording/part_files.h"

namespace inquest {

std::string LocalRuns::folderOf(std::string_view id) const { return fmt::format("{}/{}", folder_, asFileName(id)); }

std::vector<std::string> LocalRuns::ids() const {
  std::vector<std::pair<std::optional<Instant>, std::string>> dated;
  for (std::string& id : namesIn(folder_)) dated.emplace_back(modificationTime(folderOf(id)), std::move(id));
  std::ranges::sort(dated, std::ranges::greater());
  const auto names = dated | std::views::values;
  return {names.begin(), names.end()};
}

std::vector<std::string> LocalRuns::partsOf(std::string_view id) const {
  std::vector<std::string> folders;
  for (const std::string& name : namesIn(folderOf(id))) {
    if (name.starts_with("part-")) folders.push_back(fmt::format("{}/{}", folderOf(id), name));
  }
  return folders;
}

bool LocalRuns::claim(std::string_view id, std::string_view duty) const {
  const std::string path = fmt::format("{}/{}", folderOf(id), duty);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  return file || errno != EEXIST;
}

void LocalRuns::release(std::string_view id, std::string_view duty) const {
  unlink(fmt::format("{}/{}", folderOf(id), duty).c_str());
}

bool LocalRuns::isClaimed(std::string_view id, std::string_view duty) const {
  return modificationTime(fmt::format("{}/{}", folderOf(id), duty)).has_value();
}

std::string LocalRuns::prune(int megabytes, std::string_view keptId, Instant now) const {
  const uint64_t limit = static_cast<uint64_t>(megabytes) << 20U;
  std::vector<std::pair<std::string, uint64_t>> runs;
  uint64_t total = 0;
  for (std::string& id : ids()) {
    const uint64_t size = folderSize(folderOf(id));
    runs.emplace_back(std::move(id), size);
    total += size;
  }
  size_t removed = 0;
  for (const auto& [id, size] : runs | std::views::reverse) {
    if (total <= limit) break;
    const Recording recording = load(id, now);
    const bool isStarting = recording.parts.empty() && modificationTime(folderOf(id)) > now - std::chrono::minutes(5);
    if (id == keptId || isStarting || recording.isLive()) continue;
    std::error_code error;
    std::filesystem::remove_all(folderOf(id), error);
    total -= error ? 0 : size;
    removed += error ? 0U : 1U;
  }
  if (removed == 0) return {};
  return fmt::format("{} was over {} MB (record.megabytes), so the oldest {} {} removed", folder_, megabytes,
                     counted(removed, "run"), removed == 1 ? "was" : "were");
}

}  // namespace inquest
