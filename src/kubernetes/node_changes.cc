#include "kubernetes/node_changes.h"

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

constexpr std::string_view kCapacityManager = "inquest";

ApiResult<Json> writeStrictly(const ApiClient& api, const ApiPlace& place, bool isPatch, const Json& body,
                              Trial trial) {
  const Query query{{"fieldValidation", "Strict"},
                    {"fieldManager", std::string(kCapacityManager)},
                    {"dryRun", trial == Trial::kDry ? "All" : ""}};
  return api
      .send(place, isPatch ? "patch" : "create",
            {.method = isPatch ? "PATCH" : "POST",
             .url = formatQuery(query),
             .headers = {isPatch ? "Content-Type: application/merge-patch+json" : "Content-Type: application/json"},
             .body = packJson(body),
             .timeout = {}})
      .map([](const HttpResponse& response) { return parseJson(response.body); });
}

JsonObject optionsToDeleteExactly(const std::string& uid, Trial trial) {
  JsonObject options{{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", JsonObject{{"uid", uid}}}};
  if (trial == Trial::kDry) options["dryRun"] = JsonArray(1, Json("All"));
  return options;
}

}  // namespace

std::optional<ApiResource> taintRulesResource(const Cluster& cluster) {
  return cluster.discovery.find("resource.k8s.io", "devicetaintrules");
}

ApiResult<Json> createStrictly(const ApiClient& api, const ApiPlace& place, const Json& object, Trial trial) {
  return writeStrictly(api, place, /*isPatch=*/false, object, trial);
}

ApiResult<Json> mergeStrictly(const ApiClient& api, const ApiPlace& place, const Json& patch, Trial trial) {
  return writeStrictly(api, place, /*isPatch=*/true, patch, trial);
}

ApiResult<void> changeNode(const ApiClient& api, const Json& node,
                           const std::function<JsonObject(const Json&)>& patchFor, Trial trial) {
  constexpr int kMostTries = 8;
  constexpr int kConflict = 409;
  const ApiPlace place{nodesResource(), {}, objectName(node)};
  for (int tries = 1;; ++tries) {
    const auto answer = api.send(place, "get", {.timeout = {}});
    if (!answer) return tl::unexpected(answer.error());
    const Json present = parseJson(answer->body);
    if (objectUid(present) != objectUid(node))
      return tl::unexpected(ApiError{kConflict, "another machine has taken the name " + place.name});
    JsonObject patch = patchFor(present);
    if (!patch["metadata"].is_object()) patch["metadata"] = JsonObject();
    patch["metadata"].as_object()["resourceVersion"] = textAt(present, "metadata.resourceVersion");
    const auto merged = mergeStrictly(api, place, patch, trial);
    if (merged) return {};
    if (merged.error().status != kConflict || tries == kMostTries) return tl::unexpected(merged.error());
  }
}

bool isCordonedByAnother(const Json& node) {
  return std::ranges::any_of(itemsAt(node, "metadata.managedFields"), [](const Json& entry) {
    return textAt(entry, "manager") != kCapacityManager &&
           valueAt(entry, "fieldsV1.f:spec.f:unschedulable").is_object();
  });
}

ApiResult<void> deleteExactly(const ApiClient& api, const ApiPlace& place, const std::string& uid, Trial trial) {
  return api
      .send(place, "delete",
            {.method = "DELETE",
             .headers = {"Content-Type: application/json"},
             .body = packJson(optionsToDeleteExactly(uid, trial)),
             .timeout = {}})
      .map([](const HttpResponse&) {});
}

ApiResult<void> evictPod(const ApiClient& api, const Json& pod, Trial trial) {
  const JsonObject eviction{{"apiVersion", "policy/v1"},
                            {"kind", "Eviction"},
                            {"metadata", JsonObject{{"name", objectName(pod)}, {"namespace", objectSpace(pod)}}},
                            {"deleteOptions", optionsToDeleteExactly(objectUid(pod), trial)}};
  return createStrictly(api, {podsResource(), objectSpace(pod), objectName(pod), "eviction"}, eviction, trial)
      .map([](const Json&) {});
}

ApiResult<std::vector<Json>> findGpuWork(const ApiClient& api, const std::string& node) {
  const auto isWork = [](const Json& pod) {
    return podUsesAccelerator(pod) && !podHasEnded(pod) &&
           !isOneOf(textAt(ownerOf(pod), "kind"), {"DaemonSet", "Node"});
  };
  return api.list({podsResource()}, {{"fieldSelector", "spec.nodeName=" + node}}, isWork).map([](ApiList list) {
    return std::move(list.items);
  });
}

bool toleratesTaint(const Json& pod, std::string_view key) {
  return std::ranges::any_of(itemsAt(pod, "spec.tolerations"), [&](const Json& toleration) {
    return textAt(toleration, "operator") == "Exists" && isOneOf(textAt(toleration, "key"), {"", key}) &&
           isOneOf(textAt(toleration, "effect"), {"", "NoSchedule"});
  });
}

}  // namespace inquest
