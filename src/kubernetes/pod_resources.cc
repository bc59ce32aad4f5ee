#include "kubernetes/pod_resources.h"

#include "os/grpc.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

/// The numbers of the fields are those of k8s.io/kubelet's podresources/v1/api.proto.
void addPodResources(const std::string& pod, JsonArray& pods) {
  JsonArray ids;
  JsonArray draDevices;
  for (const std::string& container : protoFields(pod, 3)) {
    for (const std::string& devices : protoFields(container, 2)) {
      if (!isAcceleratorResource(protoText(devices, 1))) continue;
      for (const std::string& id : protoFields(devices, 2)) ids.emplace_back(id);
    }
    for (const std::string& claim : protoFields(container, 5)) {
      for (const std::string& device : protoFields(claim, 4))
        draDevices.emplace_back(JsonObject{
            {"driver", protoText(device, 2)}, {"pool", protoText(device, 3)}, {"device", protoText(device, 4)}});
    }
  }
  // The kubelet lists them in any order.
  std::ranges::sort(ids, {}, [](const Json& id) { return std::string_view(id.get_string()); });
  if (!ids.empty() || !draDevices.empty())
    pods.emplace_back(JsonObject{{"namespace", protoText(pod, 2)},
                                 {"pod", protoText(pod, 1)},
                                 {"device_ids", ids},
                                 {"dra_devices", draDevices}});
}

}  // namespace

Result<JsonArray> listPodResources(const std::string& socket) {
  const auto answer = callGrpc(
      {.url = "http://localhost/v1.PodResourcesLister/List", .grpcSocket = socket, .timeout = std::chrono::seconds(5)});
  if (!answer) return failure(socket + ": " + answer.error().message);
  if (auto pods = parsePodResources(*answer)) return std::move(*pods);
  return failure(socket + " gave an answer that cannot be read");
}

std::optional<JsonArray> parsePodResources(const std::string& answer) {
  try {
    JsonArray pods;
    for (const std::string& pod : protoFields(answer, 1)) addPodResources(pod, pods);
    return pods;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

}  // namespace inquest
