#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "model/retry.h"

// Where each kind of workload keeps its pods' templates.
namespace inquest {

/// It points into the workload.
struct PodSlot {
  /// As Kueue names the pod set.
  std::string name;
  /// With `metadata` and `spec`. Null for a TrainJob, whose template is its runtime's.
  Json* pod = nullptr;
  /// The declared one, else the first that holds an accelerator, else the first. Null if it has no declared one.
  Json* container = nullptr;
  int64_t replicas = 1;

  std::string_view resourcesKey() const { return pod == nullptr ? "resourcesPerNode" : "resources"; }
  const Json& resources() const;
  /// The extended resource that it counts its GPUs in; empty if it has none.
  std::string gpuResource() const;
  bool takesGpusByClaim() const;
  Program program() const;
};

/// None for a kind that inquest cannot copy.
std::vector<PodSlot> podSlotsOf(Json& workload, const std::string& container);
/// Those that do the training: with accelerators, if any has.
std::vector<PodSlot> workerSlotsOf(Json& workload, const std::string& container);

/// Empty for a pod, which has a gate instead.
std::string_view suspensionPathOf(const Json& workload);

/// Makes the objects on the way.
Json& placeAt(Json& value, std::string_view path);
void eraseAt(Json& value, std::string_view path, std::initializer_list<std::string_view> keys);

/// The labels by which nodes tell their GPU's type.
constexpr auto kGpuTypeLabels = std::to_array<std::string_view>(
    {"nvidia.com/gpu.product", "cloud.google.com/gke-accelerator", "amd.com/gpu.product-name",
     "karpenter.k8s.aws/instance-gpu-name", "k8s.amazonaws.com/accelerator", "node.kubernetes.io/instance-type"});
constexpr std::string_view kNodeTermsPath =
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

/// The label and the type that a pod asks for; empty if it asks for none.
std::pair<std::string, std::string> askedGpuTypeOf(const Json& pod);

}  // namespace inquest
