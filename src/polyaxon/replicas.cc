#include "polyaxon/replicas.h"

#include "base/text.h"
#include "readers/kubernetes/objects.h"

namespace inquest {

std::string gpuResourceOf(const PolyaxonReplica& replica) {
  for (const std::string_view side : {"container.resources.limits", "container.resources.requests"}) {
    const JsonObject* amounts = valueAt(replica.spec, side).if_object();
    if (amounts == nullptr) continue;
    for (const auto& amount : *amounts) {
      if (isAcceleratorResource(amount.key()) && integerAt(amount.value(), "") > 0) return amount.key();
    }
  }
  return {};
}

std::vector<PolyaxonReplica> replicasOf(const Json& compiled) {
  const Json& run = valueAt(compiled, "run");
  const std::string kind = textAt(run, "kind");
  std::vector<PolyaxonReplica> replicas;
  if (isOneOf(kind, {"job", "service"})) replicas.push_back({"", run});
  for (const char* role : {"master", "chief", "worker", "launcher", "ps", "evaluator"}) {
    if (isOneOf(kind, {"pytorchjob", "tfjob", "mpijob"}) && valueAt(run, role).is_object())
      replicas.push_back({role, valueAt(run, role)});
  }
  const auto usesGpus = [](const PolyaxonReplica& replica) { return !gpuResourceOf(replica).empty(); };
  const bool anyUsesGpus = std::ranges::any_of(replicas, usesGpus);
  for (PolyaxonReplica& replica : replicas) replica.isMain = !anyUsesGpus || usesGpus(replica);
  std::ranges::stable_partition(replicas, &PolyaxonReplica::isMain);
  return replicas;
}

}  // namespace inquest
