#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace inquest {

/// One kind of pod in a Polyaxonfile's `run`.
struct PolyaxonReplica {
  /// "worker"; empty for a job or a service, which has only one.
  std::string role;
  /// It has `container` and `environment`.
  Json spec;
  /// It runs the training program: it asks for GPUs, or none of them does.
  bool isMain = false;
};

/// The main ones first. Empty for a kind that is not a job, a service or one of Kubeflow's.
std::vector<PolyaxonReplica> replicasOf(const Json& compiled);

/// "nvidia.com/gpu", or empty if it asks for none.
std::string gpuResourceOf(const PolyaxonReplica& replica);

}  // namespace inquest
