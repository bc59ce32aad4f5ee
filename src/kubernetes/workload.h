#pragma once

#include <set>
#include <string>
#include <vector>

#include "kubernetes/discovery.h"
#include "model/gap.h"

namespace inquest {

struct PodRecord {
  /// Its latest known revision.
  Json pod;
  /// An earlier revision, if that tells more of its devices' health.
  Json withHealth;
  bool isGone = false;
  /// Each with `time`, `device`, `health` and `message`.
  JsonArray healthChanges;
};

/// The objects that bear on one run.
struct WorkloadObjects {
  /// What the user named: a pod or an owner. For a selector, only a name and a namespace.
  Json root;
  bool isRootGone = false;
  /// The root, and what stands between it and the pods.
  std::vector<Json> owners;
  std::vector<PodRecord> pods;
  std::vector<Json> events;
  std::vector<Json> claims;
  std::vector<Json> slices;
  std::vector<Json> nodes;
  std::vector<Json> nodeEvents;
  std::vector<Gap> gaps;
  /// Narrows a list of the namespace's pods to about these.
  Query podQuery;

  std::set<std::string> nodeNames() const;
  /// The items, or none and a gap.
  std::vector<Json> take(ApiResult<ApiList> list, std::string what);
};

/// Either a resource and a name, or a label selector.
struct WorkloadTarget {
  ApiResource resource;
  std::string name;
  std::string selector;
};

/// The target with its pods, their owners, events and claims, in a number of calls that does not grow with the pods.
/// A pod that is gone has only its name. It fails if the cluster has no trace of the target.
ApiResult<WorkloadObjects> findWorkload(const Cluster& cluster, const std::string& space, const WorkloadTarget& target);

/// The pods of the latest earlier run of the same program, if any remain.
std::vector<Json> findEarlierPods(const ApiClient& api, const Json& pod, const std::set<std::string>& ownUids);

/// inquest's own events would otherwise come back as evidence.
bool isOwnEvent(const Json& event);

}  // namespace inquest
