#pragma once

#include <atomic>
#include <thread>

#include "agent/pod_follower.h"
#include "kubernetes/api_client.h"

namespace inquest {

/// The agent's part in a Kubernetes cluster. The kubelet and the API server each have a thread, so that neither can
/// hold up the other, or the checks.
class ClusterMember {
 public:
  static Result<std::unique_ptr<ClusterMember>> join(const Settings& settings, const NodeStore& store);
  ClusterMember(const Settings& settings, const NodeStore& store, std::unique_ptr<ApiClient> api);
  ClusterMember(const ClusterMember&) = delete;
  ClusterMember& operator=(const ClusterMember&) = delete;
  ~ClusterMember() { api_->cancel(); }

  /// As last read; null before that.
  Json node() const;
  std::multimap<std::string, std::string> holders() const;
  std::vector<Json> allocations() const;
  void setCondition(JsonObject condition);
  /// Once after a pod has ended.
  bool takeAlarm() { return alarm_.exchange(false); }

 private:
  void followPods(PodFollower& pods, const std::stop_token& stop);
  void followNode(const std::stop_token& stop);
  ApiResult<void> syncNode();

  const Settings& settings_;
  std::unique_ptr<ApiClient> api_;
  std::atomic<bool> alarm_ = false;
  std::atomic<bool> hasNewCondition_ = false;
  mutable std::mutex mutex_;
  Json node_;
  JsonObject condition_;
  std::multimap<std::string, std::string> holders_;
  std::vector<Json> allocations_;
  std::jthread podThread_;
  std::jthread nodeThread_;
};

}  // namespace inquest
