#include <random>
#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/pod_logs.h"
#include "kubernetes/probe.h"
#include "os/child.h"
#include "os/machine.h"

namespace inquest {
namespace {

constexpr std::string_view kProbeLabel = "inquest/probe";
constexpr std::string_view kGpuResource = "nvidia.com/gpu";

/// The pod is privileged, so its image must never be one that a workload chose.
std::string probeImageFor(const ApiClient& api, const Json& node, const ProbeSettings& settings) {
  if (!settings.image.empty()) return settings.image;
  const Json whole = api.get({nodesResource(), {}, objectName(node)}).value_or(Json());
  for (const Json& image : itemsAt(whole, "status.images")) {
    for (const std::string& name : textsAt(image, "names")) {
      // Only a node's own admin can put an image under that name, as sites without a registry do.
      if (name.starts_with("localhost/busybox:")) return name;
    }
  }
  return "busybox:1.37";
}

bool hasFreeGpu(const ApiClient& api, const Json& node) {
  int64_t free = parseInteger(entryAt(node, "status.allocatable", kGpuResource)).value_or(0);
  const auto subtract = [&](const Json& pod) {
    if (!podHasEnded(pod)) free -= acceleratorsOf(pod).count;
    return false;
  };
  return free > 0 && api.list({podsResource()}, {{"fieldSelector", "spec.nodeName=" + objectName(node)}}, subtract) &&
         free > 0;
}

Json probePodFor(const Json& node, const std::string& name, const std::string& image, bool withGpu, Duration timeout) {
  Json pod = parseJson(R"({
    "apiVersion": "v1", "kind": "Pod",
    "metadata": {"annotations": {"sidecar.istio.io/inject": "false"}},
    "spec": {
      "restartPolicy": "Never", "hostPID": true, "hostNetwork": true, "automountServiceAccountToken": false,
      "enableServiceLinks": false, "terminationGracePeriodSeconds": 0, "tolerations": [],
      "volumes": [{"name": "host", "hostPath": {"path": "/"}}],
      "containers": [{
        "name": "node", "imagePullPolicy": "IfNotPresent", "securityContext": {"privileged": true, "runAsUser": 0},
        "env": [{"name": "INQUEST_HOST", "value": "/host"}, {"name": "NVIDIA_VISIBLE_DEVICES", "value": "void"}],
        "volumeMounts": [{"name": "host", "mountPath": "/host", "readOnly": true}]}]}})");
  JsonObject& metadata = pod.at("metadata").as_object();
  metadata["name"] = name;
  metadata["labels"] = JsonObject{{kProbeLabel, "true"}};
  JsonObject& spec = pod.at("spec").as_object();
  spec["activeDeadlineSeconds"] = std::chrono::ceil<std::chrono::seconds>(timeout).count();
  for (const Json& taint : itemsAt(node, "spec.taints"))
    spec["tolerations"].as_array().emplace_back(JsonObject{{"key", textAt(taint, "key")}, {"operator", "Exists"}});
  JsonArray& containers = spec["containers"].as_array();
  containers[0].as_object()["image"] = image;
  containers[0].as_object()["command"] = JsonArray{"sh", "-c", probeScript()};
  if (!withGpu) {
    spec["nodeName"] = objectName(node);
    return pod;
  }
  // Through the scheduler, so that it cannot take the GPU that another pod has just been promised.
  const JsonObject named{{"key", "metadata.name"}, {"operator", "In"}, {"values", JsonArray{objectName(node)}}};
  const JsonObject required{{"nodeSelectorTerms", JsonArray{JsonObject{{"matchFields", JsonArray{named}}}}}};
  spec["affinity"] =
      JsonObject{{"nodeAffinity", JsonObject{{"requiredDuringSchedulingIgnoredDuringExecution", required}}}};
  containers.emplace_back(JsonObject{
      {"name", "gpu"},
      {"image", image},
      {"imagePullPolicy", "IfNotPresent"},
      {"command",
       JsonArray{"sh", "-c", "ls /dev/nvidia[0-9]* 2>/dev/null; timeout 20 nvidia-smi -L 2>/dev/null; true"}},
      {"resources", JsonObject{{"limits", JsonObject{{kGpuResource, "1"}}}}}});
  return pod;
}

const Json& stateOfContainer(const Json& pod, std::string_view name) {
  for (const Json& status : itemsAt(pod, "status.containerStatuses")) {
    if (textAt(status, "name") == name) return valueAt(status, "state");
  }
  return valueAt(pod, "status.none");
}

/// Why a container will never run; empty while it may.
std::string whyNoStart(const Json& pod, std::string_view container) {
  const Json& state = stateOfContainer(pod, container);
  for (const Json* part : {&valueAt(state, "waiting"), &valueAt(state, "terminated"), &valueAt(pod, "status"),
                           &conditionOf(pod, "PodScheduled")}) {
    const std::string reason = textAt(*part, "reason");
    if (!isOneOf(reason, {"", "ContainerCreating", "Completed", "Error", "ContainerStatusUnknown"}))
      return shortened(fmt::format("{}: {}", reason, textAt(*part, "message")), 600);
  }
  return {};
}

/// One pod, from its creation to its removal.
class ProbePod {
 public:
  ProbePod(const ApiClient& api, const std::string& space, const Settings& settings)
      : api_(api),
        place_{podsResource(), space, fmt::format("inquest-probe-{:08x}", std::random_device()())},
        timeout_(settings.probe.timeout),
        guard_([&] { removeAfresh(settings.kubernetes, place_); }, std::chrono::minutes(5)) {}
  ProbePod(const ProbePod&) = delete;
  ProbePod& operator=(const ProbePod&) = delete;
  ~ProbePod() {
    if (isRefused_ || removeNow(api_, place_)) guard_.dismiss();
  }

  /// Its state when every container has ended or never will start, or at the deadline.
  Result<Json> run(const Json& node, const std::string& image, bool withGpu) {
    auto pod = api_.create({podsResource(), place_.space}, probePodFor(node, place_.name, image, withGpu, timeout_));
    isRefused_ = !pod && pod.error().status / 100 == 4;
    const auto isOver = [&](std::string_view container) {
      return valueAt(stateOfContainer(*pod, container), "terminated").is_object() ||
             !whyNoStart(*pod, container).empty();
    };
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    while (pod && !podHasEnded(*pod) && !(isOver("node") && (!withGpu || isOver("gpu"))) &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
      pod = api_.get(place_);
    }
    return pod.map_error([](const ApiError& error) { return Error{error.message}; });
  }

  ApiResult<std::string> outputOf(const std::string& container) const {
    return api_.send({podsResource(), place_.space, place_.name, "log"}, "get", {.url = "?container=" + container})
        .map([](const HttpResponse& response) { return response.body; });
  }

  static bool removeNow(const ApiClient& api, const ApiPlace& place) {
    const auto removed = api.remove(place, {{"gracePeriodSeconds", "0"}});
    return removed || removed.error().isAbsent();
  }

 private:
  static void removeAfresh(const KubernetesSettings& settings, const ApiPlace& place) {
    const auto api = ApiClient::connect(settings);
    // Twice, since its creation may have been under way.
    for (int removals = 0; api && removals < 2; std::this_thread::sleep_for(std::chrono::seconds(2)))
      removals += removeNow(**api, place) ? 1 : 0;
  }

  const ApiClient& api_;
  ApiPlace place_;
  Duration timeout_;
  CleanUpGuard guard_;
  bool isRefused_ = false;
};

/// Those of a machine that lost its power in the middle of a probe.
void removeLeftProbes(const ApiClient& api, const std::string& space) {
  for (const Json& pod :
       api.list({podsResource(), space}, {{"labelSelector", std::string(kProbeLabel)}}).value_or(ApiList()).items) {
    if (objectName(pod).starts_with("inquest-probe-") && currentTime() - creationOf(pod) > std::chrono::hours(1))
      ProbePod::removeNow(api, {podsResource(), space, objectName(pod)});
  }
}

}  // namespace

Result<ProbeOutcome> probeByPod(const ApiClient& api, const Json& node, const std::string& space,
                                const Settings& settings) {
  const std::string& home = settings.probe.space.empty() ? space : settings.probe.space;
  if (textAt(conditionOf(node, "Ready"), "status") == "Unknown")
    return failure("its kubelet does not answer, so no pod can start there; use --probe ssh or ssm");
  removeLeftProbes(api, home);
  const std::string image = probeImageFor(api, node, settings.probe);
  ProbeOutcome outcome;
  for (bool withGpu = hasFreeGpu(api, node);; withGpu = false) {
    ProbePod probe(api, home, settings);
    const auto pod = probe.run(node, image, withGpu);
    if (!pod && withGpu) continue;
    if (!pod) return tl::unexpected(pod.error());
    const auto output = probe.outputOf("node");
    const bool hasRun = output && !output->empty();
    // With no node, the GPU was taken meanwhile. A pod that fails to start for any other reason says nothing of GPUs.
    if (withGpu && (hasRun || textAt(*pod, "status.reason") == "UnexpectedAdmissionError"))
      outcome = {{}, true, probe.outputOf("gpu").value_or(""), whyNoStart(*pod, "gpu")};
    if (hasRun) {
      outcome.output = *output;
      return outcome;
    }
    if (withGpu) continue;
    std::string why = whyNoStart(*pod, "node");
    if (why.empty())
      why = output || phaseOf(*pod) == "Pending" ? "it did not run in " + formatSpan(settings.probe.timeout)
                                                 : output.error().message;
    return failure(fmt::format("the probe pod, with the image {} (--probe-image sets another): {}", image, why));
  }
}

}  // namespace inquest
