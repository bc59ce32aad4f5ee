#include <fmt/format.h>

#include "base/text.h"
#include "investigate/kubernetes/attempts.h"
#include "investigate/kubernetes/triage.h"
#include "investigate/kubernetes/watch_memory.h"
#include "investigate/live_targets.h"
#include "investigate/recording/run_history.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"
#include "os/machine.h"
#include "os/stop_signal.h"

namespace inquest {
namespace {

/// Names get reused. A node that is younger than a pod is not the machine that the pod ran on.
void dropSuccessorNodes(WorkloadObjects& objects, size_t recoveredSlices) {
  for (const PodRecord& record : objects.pods) {
    const auto node = std::ranges::find(objects.nodes, nodeOfPod(record.pod), objectName);
    const auto end = endOfPod(record.pod);
    const bool isInUse = std::ranges::any_of(objects.pods, [&](const PodRecord& other) {
      return node != objects.nodes.end() && creationOf(other.pod) >= creationOf(*node) &&
             nodeOfPod(other.pod) == objectName(*node);
    });
    if (node == objects.nodes.end() || !end || creationOf(*node) <= *end || isInUse) continue;
    const auto isItsSlice = [&](const Json& slice) { return textAt(slice, "spec.nodeName") == objectName(*node); };
    objects.slices.erase(std::remove_if(objects.slices.begin() + static_cast<ptrdiff_t>(recoveredSlices),
                                        objects.slices.end(), isItsSlice),
                         objects.slices.end());
    objects.gaps.push_back({"The node " + objectName(*node),
                            "the node of that name joined after the pod had ended, so it is another machine",
                            {}});
    objects.nodes.erase(node);
  }
}

/// Gives what could not be read of the nodes themselves, which matters only if the triage gets that far.
std::vector<Gap> addNodesOfPods(const Cluster& cluster, WorkloadObjects& objects) {
  const bool usesClaims =
      std::ranges::any_of(objects.pods, [](const PodRecord& record) { return !claimsOf(record.pod).empty(); });
  const size_t recoveredSlices = objects.slices.size();
  std::vector<Gap> gaps = std::exchange(objects.gaps, {});
  findNodes(cluster, objects.nodeNames(), objects);
  std::swap(gaps, objects.gaps);
  if (usesClaims) findSlices(cluster, objects.nodeNames(), objects);
  dropSuccessorNodes(objects, recoveredSlices);
  recoverWithdrawnDevices(cluster, objects);
  return gaps;
}

Result<Cluster*> clusterFor(const Request& request, WatchMemory& memory) {
  if (memory.cluster) return memory.cluster.get();
  return Cluster::open(request.settings.kubernetes).map([&](std::unique_ptr<Cluster> opened) {
    return (memory.cluster = std::move(opened)).get();
  });
}

Error whyNotFound(const Request& request, const Cluster& cluster, const ApiError& error) {
  const ClusterAccess& access = cluster.api.access();
  const std::string target = request.selector.empty() ? request.targets.front() : "-l " + request.selector;
  if (!error.isAbsent()) return {fmt::format("{}: {}", target, error.message)};
  return {fmt::format("{}: the namespace {} of {} has no trace of it; -n names another{}", target, access.space,
                      access.name, request.settings.server.url.empty() ? ", and --server asks inquest's records" : "")};
}

/// A pod alone may only be the victim of another.
void pointToOwner(const Json& root, Report& report) {
  const Json& owner = ownerOf(root);
  const bool mayBeVictim = report.verdict.cause == Cause::kCollectiveTimeout ||
                           report.verdict.cause == Cause::kStalled || report.verdict.cause == Cause::kKilled ||
                           report.verdict.cause == Cause::kNetworkConfig;
  if (textAt(root, "kind") != "Pod" || owner.is_null() || !mayBeVictim) return;
  report.gaps.push_back({"The run's other pods", "the failure may have started in one of them",
                         fmt::format("inquest diagnose -n {} {}", shellQuoted(objectSpace(root)),
                                     shellQuoted(lowerCased(textAt(owner, "kind")) + "/" + textAt(owner, "name")))});
}

/// DRA health shows only in the pods that hold the device.
void addPodsWithBadDevices(const Cluster& cluster, const std::string& node, WorkloadObjects& objects) {
  const auto holdsBadDevice = [](const Json& pod) {
    return phaseOf(pod) == "Running" && showsHealth(pod, "Unhealthy");
  };
  for (const Json& pod :
       objects.take(cluster.api.list({podsResource()}, {{"fieldSelector", "spec.nodeName=" + node}}, holdsBadDevice),
                    "The device health that the node's pods report")) {
    objects.pods.push_back({pod});
    for (const std::string& name : claimsOf(pod)) {
      const auto claims = cluster.discovery.claims();
      if (auto claim = claims ? cluster.api.get({*claims, objectSpace(pod), name}) : Json();
          claim && claim->is_object())
        objects.claims.push_back(std::move(*claim));
    }
  }
}

/// A container that restarts in place can do so between the reading of its status and that of its log.
bool mayHaveRestartedMeanwhile(const WorkloadObjects& objects) {
  return std::ranges::any_of(objects.pods, [](const PodRecord& record) {
    return !record.isGone && !podHasEnded(record.pod) &&
           std::ranges::any_of(logsOfPod(record.pod), [](const LogName& log) { return log.ended.has_value(); });
  });
}

Result<Investigation> lookAtWorkload(const Request& request, WatchMemory& memory, bool& isUnsteady) {
  const std::string word = request.selector.empty() ? request.targets.front() : "pod/";
  const auto opened = clusterFor(request, memory);
  const auto investigator = Investigator::make(request);
  if (!investigator) return tl::unexpected(investigator.error());
  if (!opened) {
    return failure(request.selector.empty()
                       ? fmt::format("{0} is taken for an object of a cluster, and {1}; for a file, write ./{0}", word,
                                     opened.error().message)
                       : opened.error().message);
  }
  const Cluster& cluster = **opened;
  const std::string kind = word.substr(0, word.find('/'));
  const auto resource = cluster.discovery.named(kind);
  if (!resource || !resource->isNamespaced)
    return failure(fmt::format("{}: no such file, and the cluster has no kind '{}' that could own pods", word, kind));
  const Instant now = currentTime();
  auto objects = memory.complete(
      findWorkload(cluster, cluster.api.access().space, {*resource, word.substr(kind.size() + 1), request.selector}),
      now);
  if (!objects) return tl::unexpected(whyNotFound(request, cluster, objects.error()));
  std::vector<Gap> nodeGaps = addNodesAndPast(cluster, *objects);
  if (request.memory != nullptr) memory.remember(*objects);
  const bool hasEnded = workloadHasEnded(*objects, now);
  const Json root = objects->root;
  isUnsteady = mayHaveRestartedMeanwhile(*objects);
  const auto inquiry =
      triageWorkload(cluster, **investigator, std::move(*objects), std::move(nodeGaps),
                     {.logs = request.memory, .volumes = &memory.volumes, .choice = request.choice}, now);
  addHistory(*inquiry, {}, request.settings, now);
  Investigation found = inquiry->conclude();
  found.hasEnded = hasEnded;
  if (!request.anonymizes) pointToOwner(root, found.reports.front());
  return found;
}

}  // namespace

std::vector<Gap> addNodesAndPast(const Cluster& cluster, WorkloadObjects& objects) {
  recoverPast(cluster, objects);
  return addNodesOfPods(cluster, objects);
}

Result<Investigation> investigateWorkload(const Request& request) {
  constexpr int kMostLooks = 3;
  WatchMemory once;
  WatchMemory& memory = request.memory == nullptr ? once : *request.memory;
  for (int looks = 1;; ++looks) {
    bool isUnsteady = false;
    auto found = lookAtWorkload(request, memory, isUnsteady);
    if (!found || !isUnsteady || looks == kMostLooks || !request.probe.empty() ||
        found->reports.front().verdict.cause != Cause::kNoEvidence)
      return found;
    // The kubelet brings the status up to date about once a second.
    pauseFor(std::chrono::milliseconds(1200), {});
  }
}

Result<Investigation> investigateClusterNode(const Request& request, const std::string& node) {
  const auto opened = Cluster::open(request.settings.kubernetes);
  const auto investigator = Investigator::make(request);
  if (!opened || !investigator) return tl::unexpected(opened ? investigator.error() : opened.error());
  const Cluster& cluster = **opened;
  WorkloadObjects objects;
  findNodes(cluster, {node}, objects);
  if (objects.nodes.empty())
    return failure(
        fmt::format("node/{}: {}", node,
                    objects.gaps.empty() ? cluster.api.access().name + " has no such node" : objects.gaps.front().why));
  findSlices(cluster, {node}, objects);
  addPodsWithBadDevices(cluster, node, objects);
  Investigation found = triageNode(cluster, **investigator, std::move(objects), currentTime())->conclude();
  Report& report = found.reports.front();
  report.run.scheduler = Scheduler::kKubernetes;
  if (report.verdict.cause == Cause::kHealthy) report.verdict.title = "No fault found";
  return found;
}

}  // namespace inquest
