#pragma once

#include <sys/types.h>

#include "node/system_tree.h"
#include "node/usage/run_totals.h"

namespace inquest {

/// The control group of a Slurm job, a pod or a container, in version 1 or 2. A folder is empty where the run has no
/// group of its own for that controller.
struct ControlGroup {
  std::string memory;
  std::string cpuTime;
  std::string cpuQuota;
  std::string cpuSet;
  std::string disk;
  bool isSlurmJob = false;

  bool exists() const { return !memory.empty() || !cpuTime.empty(); }

  /// The job or pod that a process is in. `process` is a pid or "self".
  static ControlGroup ofProcess(const SystemTree& tree, std::string_view process);
  /// What a container sees as the root, unless that is the host's.
  static ControlGroup ofThisContainer(const SystemTree& tree);
  static ControlGroup ofPod(const SystemTree& tree, std::string_view uid);

  RunTotals totals(const SystemTree& tree) const;
  std::optional<double> memoryLimit(const SystemTree& tree) const;
  std::optional<double> allottedCores(const SystemTree& tree) const;
  std::optional<double> quotaCores(const SystemTree& tree) const;
  /// Also those of the groups below it.
  std::vector<pid_t> processes(const SystemTree& tree) const;
};

}  // namespace inquest
