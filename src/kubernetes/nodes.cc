#include "kubernetes/nodes.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

std::string firstLabelOf(const Json& node, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (std::string value = objectLabel(node, key); !value.empty()) return value;
  }
  return {};
}

/// A label may be there with an empty value, as a node's role is.
std::optional<std::string> labelIfAny(const Json& node, std::string_view key) {
  const JsonObject* labels = valueAt(node, "metadata.labels").if_object();
  return labels != nullptr && labels->contains(key) ? std::optional(objectLabel(node, key)) : std::nullopt;
}

bool meetsExpression(const Json& node, const Json& expression) {
  const std::string key = textAt(expression, "key");
  const auto value = key == "metadata.name" ? std::optional(objectName(node)) : labelIfAny(node, key);
  const std::string test = textAt(expression, "operator");
  const std::vector<std::string> values = textsAt(expression, "values");
  if (isOneOf(test, {"Exists", "DoesNotExist"})) return value.has_value() == (test == "Exists");
  if (isOneOf(test, {"In", "NotIn"})) return (value && std::ranges::count(values, *value) > 0) == (test == "In");
  if (!isOneOf(test, {"Gt", "Lt"}) || values.empty()) return true;
  const auto number = parseInteger(value.value_or(""));
  const auto bound = parseInteger(values.front());
  return number && bound && (test == "Gt" ? number > bound : number < bound);
}

/// The objects whose `field` names one of the nodes, in one list however many those are.
ApiResult<ApiList> listOfNodes(const Cluster& cluster, const ApiResource& resource, const std::set<std::string>& names,
                               const std::string& field, std::string selector = {}) {
  if (names.empty()) return ApiList();
  if (names.size() == 1) selector += fmt::format("{}{}={}", selector.empty() ? "" : ",", field, *names.begin());
  const auto isOurs = [&](Json& object) {
    trimNode(object);
    return names.contains(textAt(object, field));
  };
  // A node has no namespace, so its events are in the default one.
  return cluster.api.list({resource, "default"}, {{"fieldSelector", selector}}, isOurs);
}

std::string roleOfDaemon(const Json& pod) {
  constexpr auto kRoles =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"validator", "validator"},
                                                                    {"device-plugin", "device_plugin"},
                                                                    {"kubelet-plugin", "dra_driver"},
                                                                    {"dra-", "dra_driver"},
                                                                    {"toolkit", "toolkit"},
                                                                    {"driver", "driver"}});
  const std::string name = objectName(pod);
  // Only these can stand for a node. Any user can give a plain pod such a name.
  if (!isOneOf(textAt(ownerOf(pod), "kind"), {"DaemonSet", "Node"}) ||
      !containsAny(name, {"nvidia", "gpu", "tpu", "nvdp"}) ||
      std::ranges::none_of(itemsAt(pod, "spec.volumes"),
                           [](const Json& volume) { return valueAt(volume, "hostPath").is_object(); }))
    return {};
  const auto* role = std::ranges::find_if(kRoles, [&](const auto& known) { return contains(name, known.first); });
  return role == kRoles.end() ? "" : std::string(role->second);
}

std::string troubleOfDaemon(const Json& pod) {
  if (conditionHolds(pod, "Ready") || phaseOf(pod) == "Succeeded") return {};
  for (const std::string_view list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const Json& container : itemsAt(pod, list)) {
      std::string reason = textAt(container, "state.waiting.reason") + textAt(container, "state.terminated.reason");
      if (!isOneOf(reason, {"", "Completed", "PodInitializing"})) return reason;
    }
  }
  return phaseOf(pod) == "Pending" ? "still starting" : "not ready";
}

}  // namespace

bool isSelectedBy(const Json& node, const Json& pod) {
  if (const JsonObject* selector = valueAt(pod, "spec.nodeSelector").if_object()) {
    for (const auto& term : *selector) {
      if (labelIfAny(node, term.key()) != textAt(term.value(), "")) return false;
    }
  }
  const auto terms =
      itemsAt(pod, "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
  const auto meets = [&](const Json& expression) { return meetsExpression(node, expression); };
  return terms.empty() || std::ranges::any_of(terms, [&](const Json& term) {
           return std::ranges::all_of(itemsAt(term, "matchExpressions"), meets) &&
                  std::ranges::all_of(itemsAt(term, "matchFields"), meets);
         });
}

void trimNode(Json& node) {
  if (valueAt(node, "status").is_object()) node.at("status").as_object().erase("images");
  if (valueAt(node, "metadata").is_object()) node.at("metadata").as_object().erase("annotations");
}

std::string gpuTypeOf(const Json& node) {
  return firstLabelOf(node, {"nvidia.com/gpu.product", "cloud.google.com/gke-accelerator", "amd.com/gpu.product-name",
                             "karpenter.k8s.aws/instance-gpu-name", "cloud.google.com/gke-tpu-accelerator"});
}

std::string poolOfNode(const Json& node) {
  const std::string pool = firstLabelOf(
      node, {"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
             "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "node.kubernetes.io/instance-type"});
  return pool.empty() ? gpuTypeOf(node) : pool;
}

int64_t acceleratorCapacityOf(const Json& node, std::string_view table) {
  int64_t most = 0;
  if (const JsonObject* resources = valueAt(node, table).if_object()) {
    for (const auto& resource : *resources) {
      if (isAcceleratorResource(resource.key())) most = std::max(most, integerAt(resource.value(), "").value_or(0));
    }
  }
  return most;
}

bool isMeantForGpus(const Json& node) {
  return !gpuTypeOf(node).empty() || objectLabel(node, "nvidia.com/gpu.present") == "true";
}

ApiResult<GpusByNode> countPublishedGpus(const Cluster& cluster) {
  // By slice, since a list that starts again shows some twice.
  std::map<std::string, std::pair<std::string, int64_t>> slices;
  const auto countSlice = [&](const Json& slice) {
    if (startsWithAny(textAt(slice, "spec.driver"), {"gpu.", "tpu."}))
      slices[objectName(slice)] = {textAt(slice, "spec.nodeName"), std::ssize(itemsAt(slice, "spec.devices"))};
    return false;
  };
  const auto resource = cluster.discovery.slices();
  return (resource ? cluster.api.list({*resource}, {}, countSlice) : ApiList()).map([&](const ApiList&) {
    GpusByNode published;
    for (const auto& [name, slice] : slices) published[slice.first] += slice.second;
    return published;
  });
}

void findNodes(const Cluster& cluster, const std::set<std::string>& names, WorkloadObjects& objects) {
  objects.nodes = objects.take(listOfNodes(cluster, nodesResource(), names, "metadata.name"), "The state of the nodes");
  if (objects.nodes.empty()) return;
  objects.nodeEvents =
      objects.take(listOfNodes(cluster, eventsResource(), names, "involvedObject.name", "involvedObject.kind=Node"),
                   "The nodes' events");
}

void findSlices(const Cluster& cluster, const std::set<std::string>& names, WorkloadObjects& objects) {
  const auto slices = cluster.discovery.slices();
  if (!slices) return;
  const std::vector<Json> known = objects.slices;
  for (Json& slice :
       objects.take(listOfNodes(cluster, *slices, names, "spec.nodeName"), "The devices' UUIDs and taints")) {
    if (std::ranges::find(known, slice) == known.end()) objects.slices.push_back(std::move(slice));
  }
}

Capacity findCapacity(const Cluster& cluster, const Json& pod, WorkloadObjects& objects) {
  constexpr size_t kMostWithholding = 8;
  const AcceleratorRequest request = acceleratorsOf(pod);
  const auto isAllowed = [&](Json& node) {
    trimNode(node);
    return isSelectedBy(node, pod);
  };
  const std::vector<Json> nodes =
      objects.take(cluster.api.list({nodesResource()}, {}, isAllowed), "The state of the nodes");
  const ApiResult<GpusByNode> inSlices = nodes.empty() ? GpusByNode() : countPublishedGpus(cluster);
  if (!inSlices) objects.take(tl::unexpected(inSlices.error()), "The devices that the nodes publish");
  GpusByNode published = inSlices.value_or(GpusByNode());
  struct Pool {
    int64_t nodes = 0;
    int64_t usable = 0;
    int64_t gpus = 0;
    std::string type;
  };
  std::map<std::string, Pool> pools;
  Capacity capacity;
  for (const Json& node : nodes) {
    const auto countIn = [&](std::string_view table) {
      return request.count == 0 ? published[objectName(node)]
                                : parseInteger(entryAt(node, table, request.resource)).value_or(0);
    };
    const int64_t has = countIn("status.capacity");
    const bool offersNone =
        acceleratorCapacityOf(node) == 0 && published[objectName(node)] == 0 && isMeantForGpus(node);
    if (has == 0 && !offersNone) continue;
    const bool isUsable = conditionHolds(node, "Ready") && textAt(node, "spec.unschedulable") != "true";
    Pool& pool = pools[poolOfNode(node)];
    pool = {pool.nodes + 1, pool.usable + (isUsable ? 1 : 0), std::max(pool.gpus, has), gpuTypeOf(node)};
    const bool wouldFit = offersNone || (has >= request.count && countIn("status.allocatable") < request.count);
    if (wouldFit && isUsable && capacity.withholding.size() < kMostWithholding) capacity.withholding.push_back(node);
  }
  for (const auto& [name, pool] : pools) {
    capacity.pools.emplace_back(JsonObject{{"name", name},
                                           {"nodes", pool.nodes},
                                           {"usable", pool.usable},
                                           {"gpus_per_node", pool.gpus},
                                           {"gpu_type", orNull(pool.type)}});
  }
  return capacity;
}

ApiResult<std::vector<GpuDaemon>> findGpuDaemons(const ApiClient& api, const std::string& node) {
  const auto isDaemon = [](const Json& pod) { return !roleOfDaemon(pod).empty(); };
  return api.list({podsResource()}, {{"fieldSelector", "spec.nodeName=" + node}}, isDaemon)
      .map([&](const ApiList& list) {
        std::vector<GpuDaemon> daemons;
        std::set<std::string> spaces;
        for (const Json& pod : list.items) {
          daemons.push_back({pod, roleOfDaemon(pod), troubleOfDaemon(pod)});
          spaces.insert(objectSpace(pod));
        }
        const auto isOperator = [&](const Json& pod) {
          return spaces.contains(objectSpace(pod)) || objectSpace(pod).ends_with("gpu-operator");
        };
        for (const Json& pod :
             api.list({podsResource()}, {{"labelSelector", "app=gpu-operator"}}, isOperator).value_or(ApiList()).items)
          daemons.push_back({pod, "operator", troubleOfDaemon(pod)});
        return daemons;
      });
}

}  // namespace inquest
