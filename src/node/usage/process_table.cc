#include "node/usage/process_table.h"

#include <dirent.h>
#include <unistd.h>

#include <fmt/format.h>

#include "base/text.h"
#include "base/words.h"
#include "node/usage/gauges.h"

namespace inquest {

std::optional<ProcessStat> processStatOf(const SystemTree& tree, pid_t pid) {
  const std::string line = tree.text(fmt::format("/proc/{}/stat", pid));
  // The name may hold blanks and brackets.
  const size_t opening = line.find('(');
  const size_t closing = line.rfind(')');
  if (closing == std::string::npos || opening > closing) return std::nullopt;
  const auto words = wordsOf(std::string_view(line).substr(closing + 1));
  if (words.size() < 20) return std::nullopt;
  // As proc(5) numbers them.
  const auto field = [&](size_t number) { return parseInteger(words[number - 3]).value_or(0); };
  const auto seconds = [&](size_t user) {
    return (static_cast<double>(field(user)) + static_cast<double>(field(user + 1))) /
           static_cast<double>(sysconf(_SC_CLK_TCK));
  };
  return ProcessStat{.name = line.substr(opening + 1, closing - opening - 1),
                     .parent = static_cast<pid_t>(field(4)),
                     .start = field(22),
                     .cpuSeconds = seconds(14),
                     .childCpuSeconds = seconds(16)};
}

void ProcessTable::refresh() {
  const auto before = std::exchange(entries_, {});
  children_.clear();
  isFresh_ = true;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(tree_.pathOf("/proc").c_str()), closedir);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own
  while (const dirent* folder = listing ? readdir(listing.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(parseInteger(folder->d_name).value_or(0));
    if (pid <= 0) continue;
    if (const auto known = before.find(pid); known != before.end() && known->second.inode == folder->d_ino) {
      entries_.insert(*known);
    } else if (const auto process = processStatOf(tree_, pid)) {
      entries_[pid] = {folder->d_ino, process->parent, process->start};
    }
  }
  for (const auto& [pid, entry] : entries_) children_.emplace(entry.parent, pid);
}

ProcessStarts ProcessTable::family(const std::vector<pid_t>& roots, const ProcessStarts& known) {
  if (!isFresh_) refresh();
  std::vector<pid_t> waiting = roots;
  for (const auto& [pid, start] : known) {
    if (entries_.contains(pid) && entries_.at(pid).start == start) waiting.push_back(pid);
  }
  ProcessStarts members;
  while (!waiting.empty()) {
    const auto member = entries_.find(waiting.back());
    waiting.pop_back();
    if (member == entries_.end() || !members.emplace(member->first, member->second.start).second) continue;
    for (auto [child, end] = children_.equal_range(member->first); child != end; ++child) {
      // An older one was the child of an earlier process with this pid.
      if (entries_.at(child->second).start >= member->second.start) waiting.push_back(child->second);
    }
  }
  return members;
}

}  // namespace inquest
