#pragma once

#include <sys/types.h>

#include "node/system_tree.h"

namespace inquest {

struct SlurmJobProcesses {
  std::string job;
  /// The tasks of all its steps.
  std::vector<pid_t> roots;
  uid_t uid = 0;
};

/// The jobs that have a task on this node now, found without asking Slurm.
std::vector<SlurmJobProcesses> findSlurmJobs(const SystemTree& tree, const std::string& node);

}  // namespace inquest
