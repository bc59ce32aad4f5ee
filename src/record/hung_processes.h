#pragma once

#include <sys/types.h>

#include "model/settings.h"
#include "node/usage/process_table.h"
#include "store/recording/part_writer.h"

namespace inquest {

/// A process and its descendants, as they were at one moment.
class HungProcesses {
 public:
  explicit HungProcesses(pid_t root);

  /// Saves what each waits for in the kernel, py-spy's stacks if it is installed, and the flight recorder's dumps if
  /// TORCH_NCCL_DEBUG_INFO_PIPE_FILE is set.
  void dump(const Settings& settings, PartWriter& writer) const;
  /// Spares any process that has taken one's number since.
  void signalAll(int number) const;

 private:
  ProcessStarts starts_;
};

}  // namespace inquest
