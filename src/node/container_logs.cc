#include "node/container_logs.h"

#include <fcntl.h>

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_ends.h"
#include "files/decompress.h"
#include "files/file_stream.h"
#include "os/small_files.h"

namespace inquest {
namespace {

constexpr size_t kLargestContainerLog = size_t{16} << 20U;

/// Each line of the runtime's is "TIME stdout|stderr F|P TEXT", and a P goes on in that stream's next.
class RuntimeLines {
 public:
  void add(std::string_view bytes) {
    unread_ += bytes;
    size_t start = 0;
    for (size_t end = 0; (end = unread_.find('\n', start)) != std::string::npos; start = end + 1)
      addLine(std::string_view(unread_).substr(start, end - start));
    unread_.erase(0, unread_.size() - start > kLongestLine ? unread_.size() : start);
  }

  std::string finish() {
    for (const std::string& line : partial_) {
      if (!line.empty()) ends_.add(line + '\n');
    }
    return ends_.finish();
  }

 private:
  static constexpr size_t kLongestLine = size_t{1} << 20U;

  void addLine(std::string_view line) {
    constexpr size_t kTagsLength = std::string_view("stdout F ").size();
    const size_t tags = line.find(' ') + 1;
    if (tags == 0 || line.size() + 1 < tags + kTagsLength) return;
    std::string& whole = partial_.at(line.substr(tags).starts_with("stderr") ? 1 : 0);
    if (whole.empty()) whole = line.substr(0, tags);
    whole += line.substr(std::min(tags + kTagsLength, line.size()));
    if (line[tags + kTagsLength - 2] != 'P' || whole.size() > kLongestLine) ends_.add(std::exchange(whole, {}) + '\n');
  }

  std::string unread_;
  std::array<std::string, 2> partial_;
  TextEnds ends_{kLargestContainerLog};
};

std::string textOfFiles(const std::map<std::string, Descriptor>& files) {
  // "0.log" is the newest, and sorts before "0.log.20260314-030000".
  std::vector<std::string> names;
  for (const auto& [name, file] : files) {
    if (!files.contains(name + ".gz")) names.push_back(name);
  }
  std::ranges::stable_partition(names, [](const std::string& name) { return !name.ends_with(".log"); });
  RuntimeLines lines;
  std::string block(size_t{64} << 10U, '\0');
  for (const std::string& name : names) {
    std::atomic<uint64_t> bytesRead = 0;
    auto stream = openFile(fmt::format("/proc/self/fd/{}", files.at(name).get()), bytesRead);
    if (!stream) continue;
    if (name.ends_with(".gz")) stream = decompress(Content::kGzip, std::move(*stream));
    while (const size_t count = (*stream)->read(block).value_or(0)) lines.add(std::string_view(block).substr(0, count));
  }
  return lines.finish();
}

}  // namespace

std::string uidOfPodLogs(const std::string& podLogsDir, const std::string& space, const std::string& pod) {
  const std::string prefix = fmt::format("{}_{}_", space, pod);
  std::pair<std::optional<Instant>, std::string> newest;
  for (const std::string& name : namesIn(podLogsDir)) {
    if (name.starts_with(prefix))
      newest = std::max(newest, {modificationTime(fmt::format("{}/{}", podLogsDir, name)), name.substr(prefix.size())});
  }
  return newest.second;
}

std::vector<ContainerLogs::Instance> ContainerLogs::refresh() {
  for (const std::string& container : namesIn(folder_)) {
    std::map<int64_t, Files> found;
    for (const std::string& name : namesIn(fmt::format("{}/{}", folder_, container))) {
      const auto restart = parseInteger(name.substr(0, name.find('.')));
      if (!restart || name.ends_with(".tmp") ||
          (*restart < latest_[container] && !open_.contains({container, *restart})))
        continue;
      Descriptor file(open(fmt::format("{}/{}/{}", folder_, container, name).c_str(),
                           O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
      if (file) found[*restart][name] = std::move(file);
    }
    for (auto& [restart, files] : found) {
      // Without its newest file, it is being rotated or deleted, and what is held is the better.
      if (files.contains(fmt::format("{}.log", restart))) open_[{container, restart}] = std::move(files);
      latest_[container] = std::max(latest_[container], restart);
    }
  }
  std::vector<Instance> ended;
  std::erase_if(open_, [&](const auto& entry) {
    const auto& [container, restart] = entry.first;
    if (restart == latest_[container]) return false;
    if (entry.second.size() > 1) ended.push_back({container, restart, textOfFiles(entry.second)});
    return true;
  });
  return ended;
}

int64_t ContainerLogs::restarts() const {
  int64_t sum = 0;
  for (const auto& [container, restart] : latest_) sum += restart;
  return sum;
}

std::vector<ContainerLogs::Instance> ContainerLogs::finish() {
  std::vector<Instance> instances = refresh();
  for (const auto& [name, files] : std::exchange(open_, {}))
    instances.push_back({name.first, name.second, textOfFiles(files)});
  return instances;
}

}  // namespace inquest
