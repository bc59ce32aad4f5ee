#pragma once

#include <map>

#include "node/container_logs.h"
#include "store/outbox.h"

namespace inquest {

/// Tells the server which devices each pod of this node holds, and sends its logs when it ends.
class PodFollower {
 public:
  PodFollower(const Settings& settings, const NodeStore& store);

  /// True if a pod has ended or a container restarted, so that the node's state matters now.
  Result<bool> poll();
  /// By a device plugin's id, as "NAMESPACE/POD".
  std::multimap<std::string, std::string> holders() const;

  std::vector<Json> allocations() const;

 private:
  struct Pod {
    Json allocation;
    ContainerLogs logs;
  };

  Pod podOf(Json allocation) const;
  void queueLogs(const std::string& uid, std::vector<ContainerLogs::Instance> instances);
  Result<void> saveLogs();

  const Settings& settings_;
  Outbox outbox_;
  /// Lets a new agent send the logs of pods that ended while there was none.
  std::string memoryFile_;
  /// By UID.
  std::map<std::string, Pod> pods_;
  /// By target. They wait here while the disk is full, which is one of the reasons for which pods are evicted.
  std::map<std::string, std::string> unsaved_;
};

}  // namespace inquest
