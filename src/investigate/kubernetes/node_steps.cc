#include "investigate/kubernetes/node_steps.h"

#include <thread>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/pod_logs.h"
#include "kubernetes/probe.h"

namespace inquest {
namespace {

/// One that crashes in a loop may just have been restarted. Any instance shows why, so the first with a log serves.
ApiResult<std::string> readDaemonLog(const ApiClient& api, LogName name, bool isFailing) {
  const LogLimits limits{.bytes = size_t{1} << 20U, .lines = 1000, .timeout = std::chrono::seconds(10)};
  auto text = readPodLog(api, name, limits);
  if (!isFailing || name.isPrevious || !name.ended) return text;
  name.ended.reset();
  for (const bool isPrevious : {true, false, true, false}) {
    if (text ? !text->empty() : text.error().status != 400 && !text.error().isAbsent()) break;
    // The kubelet removes an instance a moment before its status names the next.
    if (!isPrevious) std::this_thread::sleep_for(std::chrono::seconds(1));
    name.isPrevious = isPrevious;
    text = readPodLog(api, name, limits);
  }
  return text;
}

void addDaemonLogs(const ApiClient& api, const std::string& node, const std::vector<GpuDaemon>& daemons,
                   std::optional<Instant> sharedSince, Inquiry& inquiry) {
  std::vector<std::pair<const GpuDaemon*, LogName>> wanted;
  for (const GpuDaemon& daemon : daemons) {
    // The operator's log is of the whole cluster, and of use only when it fails.
    if (daemon.role == "operator" && daemon.trouble.empty()) continue;
    for (LogName& name : logsOfPod(daemon.pod, /*ofAll=*/true)) wanted.emplace_back(&daemon, std::move(name));
  }
  std::vector<ApiResult<std::string>> texts(wanted.size());
  forEachInParallel(wanted.size(), 8, [&](size_t index) {
    texts[index] = readDaemonLog(api, wanted[index].second, !wanted[index].first->trouble.empty());
  });
  for (size_t index = 0; index < wanted.size(); ++index) {
    const auto& [daemon, name] = wanted[index];
    if (!texts[index]) {
      inquiry.addGaps({{{"The logs of the GPU daemons", texts[index].error().message, {}}}});
      continue;
    }
    BundledFile file{
        .source = fmt::format("nodes/{}/{}daemons/{}.{}{}.log", node, daemon->trouble.empty() ? "" : "failing-",
                              name.pod, name.container, name.isPrevious ? ".previous" : ""),
        .text = std::move(*texts[index]),
        .author = "node",
        .isCollected = true};
    if (sharedSince) file = inquiry.onlyKnownLines(std::move(file), *sharedSince);
    if (!file.text.empty()) inquiry.add(std::move(file));
  }
}

Result<ProbeOutcome> runProbe(const Cluster& cluster, const Json& node, const std::string& space,
                              const Request& request) {
  if (request.probe == "pod") return probeByPod(cluster.api, node, space, request.settings);
  return (request.probe == "ssm" ? probeBySsm : probeBySsh)(node, request.settings);
}

std::string describeProbe(const JsonObject& facts) {
  const Json probe = facts;
  std::string gpu;
  if (textAt(probe, "asked_for_gpu") == "true")
    gpu = textAt(probe, "gpu_problem").empty() ? ", a container with a GPU started" : ", a container with a GPU failed";
  return fmt::format("{}: nvidia-smi {}, nvidia-persistenced {}, kernel log {}{}", textAt(probe, "node"),
                     textAt(probe, "nvidia_smi"), textAt(probe, "persistence_daemon"),
                     textAt(probe, "kernel_log") == "true" ? "read" : "unreadable", gpu);
}

}  // namespace

bool isRootCause(const Report& report) {
  const Verdict& verdict = report.verdict;
  const bool isFromNode = verdict.at.source.starts_with("nodes/") || verdict.rule.ends_with("_pod_down") ||
                          verdict.rule.starts_with("probe.gpu");
  switch (verdict.cause) {
    case Cause::kDriverMismatch:
    case Cause::kDriverMissing:
    case Cause::kDeviceAccess:
    case Cause::kFabricManager:
    case Cause::kContainerRuntime:
    case Cause::kDevicePlugin: return isFromNode;
    case Cause::kInsufficientGpu:
    case Cause::kClaimUnallocatable: return false;
    case Cause::kEvicted: return verdict.rule != "kubernetes.node_taint";
    case Cause::kNodeLost:
      return verdict.rule != "kubernetes.unschedulable.dead_node" && verdict.rule != "kubernetes.node_gone";
    case Cause::kGpuOom:
    case Cause::kNetworkConfig: return verdict.confidence != Confidence::kPossible;
    default: break;
  }
  const Domain domain = domainOf(verdict.cause);
  if (domain == Domain::kHardware)
    return verdict.confidence == Confidence::kConfirmed || !verdict.at.source.starts_with("pods");
  return domain != Domain::kUndetermined && domain != Domain::kNone;
}

void noteStep(Inquiry& inquiry, std::string name, const Citation& before, const std::string& seen) {
  const Verdict& verdict = inquiry.judge().verdict;
  const bool hasMoved = verdict.at.source != before.source || verdict.at.line != before.line;
  if (verdict.cause == Cause::kHealthy || !hasMoved) {
    inquiry.addStep({std::move(name), TriageOutcome::kClear, seen});
    return;
  }
  inquiry.addStep({std::move(name), isRootCause(inquiry.report()) ? TriageOutcome::kCause : TriageOutcome::kLead,
                   fmt::format("{}. Found: {}", seen, verdict.title)});
}

std::string describeNodes(std::span<const Json> nodes) {
  const auto ready =
      static_cast<size_t>(std::ranges::count_if(nodes, [](const Json& node) { return conditionHolds(node, "Ready"); }));
  int64_t has = 0;
  int64_t offers = 0;
  for (const Json& node : nodes) {
    has += acceleratorCapacityOf(node);
    offers += acceleratorCapacityOf(node, "status.allocatable");
  }
  const std::string gpus = has == 0 ? "" : fmt::format(", with {} of {} GPUs allocatable", offers, has);
  if (nodes.size() == 1)
    return fmt::format("{} is {}{}", objectName(nodes.front()), ready == 1 ? "Ready" : "not Ready", gpus);
  return fmt::format("{} of {} are Ready{}", ready, counted(nodes.size(), "node"), gpus);
}

void inspectDaemons(const Cluster& cluster, std::span<const Json> nodes, std::optional<Instant> sharedSince,
                    Inquiry& inquiry) {
  const Citation before = inquiry.report().verdict.at;
  JsonArray listed;
  size_t well = 0;
  for (const Json& node : nodes) {
    auto daemons = findGpuDaemons(cluster.api, objectName(node));
    if (!daemons) {
      inquiry.addGaps({{{"The pods of the device plugin, the driver and the operator", daemons.error().message, {}}}});
      inquiry.addStep({"gpu_daemons", TriageOutcome::kNotRead, "their pods could not be listed"});
      return;
    }
    // Each waits for the one before, so the first that is down is the cause.
    std::ranges::stable_partition(*daemons, [](const GpuDaemon& daemon) { return daemon.role == "driver"; });
    for (const GpuDaemon& daemon : *daemons) {
      well += daemon.trouble.empty() ? 1U : 0U;
      listed.emplace_back(JsonObject{{"node", objectName(node)},
                                     {"namespace", objectSpace(daemon.pod)},
                                     {"pod", objectName(daemon.pod)},
                                     {"role", daemon.role},
                                     {"trouble", orNull(daemon.trouble)}});
    }
    addDaemonLogs(cluster.api, objectName(node), *daemons, sharedSince, inquiry);
  }
  const std::string where = nodes.size() == 1 ? objectName(nodes.front()) : counted(nodes.size(), "node");
  const std::string seen = listed.empty()
                               ? "no pod of a device plugin, DRA driver or operator is on " + where
                               : fmt::format("{} of {} on {} ready", well, counted(listed.size(), "pod"), where);
  inquiry.look["daemons"] = std::move(listed);
  noteStep(inquiry, "gpu_daemons", before, seen);
}

void probeNodes(const Cluster& cluster, std::span<const Json> nodes, const std::string& space, const Request& request,
                Inquiry& inquiry) {
  const Citation before = inquiry.report().verdict.at;
  JsonArray probes;
  std::vector<std::string> seen;
  for (const Json& node : nodes) {
    const std::string name = objectName(node);
    auto probed = runProbe(cluster, node, space, request).and_then([&](const ProbeOutcome& outcome) {
      return parseProbeOutput(outcome, name);
    });
    if (!probed) {
      inquiry.addGaps({{{"The probe of " + name, probed.error().message, {}}}});
      continue;
    }
    for (CollectedFile& file : probed->files)
      inquiry.add({.source = fmt::format("nodes/{}/probe/{}", name, file.source),
                   .text = std::move(file.text),
                   .author = "node",
                   .isCollected = true});
    seen.push_back(describeProbe(probed->facts));
    probes.emplace_back(std::move(probed->facts));
  }
  inquiry.look["probes"] = std::move(probes);
  if (seen.empty()) {
    inquiry.addStep(
        {"node", TriageOutcome::kNotRead, nodes.empty() ? "there is no node to probe" : "the probe failed"});
  } else {
    noteStep(inquiry, "node", before, fmt::to_string(fmt::join(seen, "; ")));
  }
}

}  // namespace inquest
