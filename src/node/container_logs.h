#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/descriptor.h"

namespace inquest {

/// The UID in the name of the pod's newest folder of logs; empty if it has none.
std::string uidOfPodLogs(const std::string& podLogsDir, const std::string& space, const std::string& pod);

/// Holds one pod's log files open, so that they can still be read when the kubelet has deleted them.
class ContainerLogs {
 public:
  struct Instance {
    std::string container;
    int64_t restart = 0;
    /// As the API would give it with timestamps, with the parts that were rotated away. A long one is cut in the
    /// middle.
    std::string text;
  };

  explicit ContainerLogs(std::string folder) : folder_(std::move(folder)) {}

  /// Opens the new files. Gives the instances that a restart has ended, if the API cannot serve all of them.
  std::vector<Instance> refresh();
  int64_t restarts() const;
  /// The instances that are left.
  std::vector<Instance> finish();

 private:
  /// By file name.
  using Files = std::map<std::string, Descriptor>;

  std::string folder_;
  /// By container and restart.
  std::map<std::pair<std::string, int64_t>, Files> open_;
  /// By container.
  std::map<std::string, int64_t> latest_;
};

}  // namespace inquest
