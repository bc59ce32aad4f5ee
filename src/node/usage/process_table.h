#pragma once

#include <sys/types.h>

#include <map>
#include <unordered_map>

#include "node/system_tree.h"

namespace inquest {

/// From /proc/PID/stat.
struct ProcessStat {
  std::string name;
  pid_t parent = 0;
  /// In ticks since boot. With the pid it names one process for good.
  int64_t start = 0;
  double cpuSeconds = 0;
  /// Of the children that it has waited for, and theirs.
  double childCpuSeconds = 0;
};
std::optional<ProcessStat> processStatOf(const SystemTree& tree, pid_t pid);

/// The start of each, by pid.
using ProcessStarts = std::map<pid_t, int64_t>;

/// Who started whom. It reads each process once in its life, so a refresh costs little more than listing /proc.
class ProcessTable {
 public:
  explicit ProcessTable(SystemTree tree) : tree_(std::move(tree)) {}

  const SystemTree& tree() const { return tree_; }
  /// Makes the next `family` look at /proc again.
  void expire() { isFresh_ = false; }
  /// Those of `roots` and `known` that live, and their descendants.
  ProcessStarts family(const std::vector<pid_t>& roots, const ProcessStarts& known);

 private:
  struct Entry {
    /// Of its folder. Another process with the same pid has another.
    ino_t inode = 0;
    pid_t parent = 0;
    int64_t start = 0;
  };

  void refresh();

  SystemTree tree_;
  bool isFresh_ = false;
  std::unordered_map<pid_t, Entry> entries_;
  std::unordered_multimap<pid_t, pid_t> children_;
};

}  // namespace inquest
