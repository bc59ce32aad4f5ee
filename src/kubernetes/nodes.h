#pragma once

#include <map>

#include "kubernetes/workload.h"

namespace inquest {

/// Adds the named nodes with their events.
void findNodes(const Cluster& cluster, const std::set<std::string>& names, WorkloadObjects& objects);
void findSlices(const Cluster& cluster, const std::set<std::string>& names, WorkloadObjects& objects);
/// Without its list of images, which is most of it, and its annotations, which are not for every reader.
void trimNode(Json& node);

/// By the pod's node selector and required affinity.
bool isSelectedBy(const Json& node, const Json& pod);

std::string gpuTypeOf(const Json& node);
/// By its provider's label for that, else by its type.
std::string poolOfNode(const Json& node);
/// By its labels, whatever it offers now.
bool isMeantForGpus(const Json& node);
int64_t acceleratorCapacityOf(const Json& node, std::string_view table = "status.capacity");

/// The nodes that a waiting pod's own rules allow.
struct Capacity {
  /// Each with `name`, `nodes`, `usable`, `gpus_per_node` and `gpu_type`.
  JsonArray pools;
  /// Those on which it would fit, if they offered the GPUs that they have.
  std::vector<Json> withholding;
};

Capacity findCapacity(const Cluster& cluster, const Json& pod, WorkloadObjects& objects);

/// A pod of a device plugin, a DRA driver, a driver container, the toolkit or the operator.
struct GpuDaemon {
  Json pod;
  /// "device_plugin", "dra_driver", "driver", "toolkit", "validator" or "operator".
  std::string role;
  /// Empty if it is well; else such as "CrashLoopBackOff".
  std::string trouble;
};

/// Those on the node, and the operator.
ApiResult<std::vector<GpuDaemon>> findGpuDaemons(const ApiClient& api, const std::string& node);

using GpusByNode = std::map<std::string, int64_t>;
/// Those in the slices of DRA drivers.
ApiResult<GpusByNode> countPublishedGpus(const Cluster& cluster);

}  // namespace inquest
