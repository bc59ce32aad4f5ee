#pragma once

#include <thread>

#include "server/pod_recorder.h"

namespace inquest {

/// Changes when the cluster starts or stops serving something that is watched.
std::string watchedVersionsOf(const Cluster& cluster);

/// Follows pods, events, claims, slices, nodes and Kueue's workloads into the store, each on a thread of its own.
class ClusterWatcher {
 public:
  explicit ClusterWatcher(Site& site);
  ClusterWatcher(const ClusterWatcher&) = delete;
  ClusterWatcher& operator=(const ClusterWatcher&) = delete;
  ~ClusterWatcher();

 private:
  using OnObject = std::function<void(Json&, bool isDeleted)>;
  using OnListed = std::function<void(const std::set<std::string>&)>;

  void follow(const ApiPlace& place, OnObject onObject, OnListed onListed = {});
  void followRevisions(const ApiResource& resource);
  void onEvent(const Json& event);
  void onClaim(const Json& claim);

  Site& site_;
  PodRecorder pods_;
  std::vector<std::jthread> threads_;
};

}  // namespace inquest
