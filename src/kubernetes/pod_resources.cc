#include "kubernetes/pod_resources.h"

#include <protozero/pbf_reader.hpp>

#include "os/http_client.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

/// The values of one field of text or of a message, by its number in k8s.io/kubelet's podresources/v1/api.proto.
std::vector<std::string> protoFields(const std::string& message, uint32_t number) {
  std::vector<std::string> values;
  for (protozero::pbf_reader reader(message); reader.next(number, protozero::pbf_wire_type::length_delimited);)
    values.push_back(reader.get_string());
  return values;
}

std::string protoText(const std::string& message, uint32_t number) {
  const auto values = protoFields(message, number);
  return values.empty() ? "" : values.back();
}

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
  constexpr size_t kFrameHeader = 5;
  auto answer = sendHttp({.method = "POST",
                          .url = "http://localhost/v1.PodResourcesLister/List",
                          .headers = {"Content-Type: application/grpc", "TE: trailers"},
                          .body = std::string(kFrameHeader, '\0'),
                          .grpcSocket = socket,
                          .timeout = std::chrono::seconds(5),
                          .largestBody = size_t{16} << 20U});
  if (!answer) return failure(socket + ": " + answer.error().message);
  if (answer->body.size() < kFrameHeader) return failure(socket + " refused: " + answer->headers["grpc-message"]);
  try {
    JsonArray pods;
    for (const std::string& pod : protoFields(answer->body.substr(kFrameHeader), 1)) addPodResources(pod, pods);
    return pods;
  } catch (const protozero::exception&) {
    return failure(socket + " gave an answer that cannot be read");
  }
}

}  // namespace inquest
