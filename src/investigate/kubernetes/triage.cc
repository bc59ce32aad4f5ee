#include "investigate/kubernetes/triage.h"

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/kubernetes/attempts.h"
#include "investigate/kubernetes/bearing.h"
#include "investigate/kubernetes/look_parts.h"
#include "investigate/kubernetes/node_steps.h"
#include "investigate/monitoring.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/queues.h"
#include "kubernetes/volumes.h"

namespace inquest {
namespace {

constexpr size_t kMostSuspects = 4;

bool hasFailed(const Report& report) { return report.verdict.cause != Cause::kHealthy; }

void addMonitoring(const Report& report, const Settings& settings, std::optional<Instant> sharedSince, Instant now,
                   Inquiry& inquiry) {
  if (settings.prometheus.url.empty() && settings.loki.url.empty()) return;
  const Citation before = inquiry.report().verdict.at;
  Sources sources = fetchMonitoring(report, settings, now);
  inquiry.addGaps(sources.gaps);
  std::set<std::string> seen;
  for (BundledFile& file : sources.texts) {
    const bool isLog = file.source.ends_with(".log");
    seen.insert(isLog ? "kernel lines from Loki" : "DCGM's series from Prometheus");
    inquiry.add(isLog && sharedSince ? inquiry.onlyKnownLines(std::move(file), *sharedSince) : std::move(file));
  }
  if (seen.empty()) {
    inquiry.addStep({"monitoring", sources.gaps.empty() ? TriageOutcome::kClear : TriageOutcome::kNotRead,
                     "nothing on these devices and nodes"});
  } else {
    noteStep(inquiry, "monitoring", before, fmt::to_string(fmt::join(seen, ", and ")));
  }
}

/// The third and fourth steps. A probe that the user asked for runs whatever has been found.
void walkOnNodes(const Cluster& cluster, std::vector<Json> suspects, bool isSettled, const std::string& space,
                 std::optional<Instant> sharedSince, const Request& request, Inquiry& inquiry) {
  const std::string named = inquiry.report().verdict.node;
  if (std::ranges::count(suspects, named, objectName) > 0)
    std::erase_if(suspects, [&](const Json& node) { return objectName(node) != named; });
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  if (!isSettled && suspects.empty())
    inquiry.addStep({"gpu_daemons", TriageOutcome::kNotRead, "no node could be read"});
  if (!isSettled && !suspects.empty()) inspectDaemons(cluster, suspects, sharedSince, inquiry);
  if (!request.probe.empty()) {
    probeNodes(cluster, suspects, space, request, inquiry);
  } else if (!isSettled && !isRootCause(inquiry.report())) {
    inquiry.addStep({"node", TriageOutcome::kSkipped, "--probe pod, ssm or ssh reads its driver and its kernel log"});
  }
}

class AttemptTriage {
 public:
  AttemptTriage(const Cluster& cluster, const Investigator& investigator, WorkloadObjects& objects,
                std::vector<PodRecord> pods, const Recollection& recollection, Instant now)
      : inquiry(std::make_unique<Inquiry>(investigator, now)),
        cluster_(cluster),
        request_(investigator.request()),
        objects_(objects),
        pods_(std::move(pods)),
        recollection_(recollection),
        now_(now) {
    for (const PodRecord& record : pods_) {
      if (!nodeOfPod(record.pod).empty()) nodeNames_.insert(nodeOfPod(record.pod));
      if (nodeOfPod(record.pod).empty() && phaseOf(record.pod) == "Pending" && !record.isGone)
        unscheduled_.push_back(&record.pod);
      if (recollection.isForOwner) sharedSince_ = std::min(sharedSince_.value_or(now), creationOf(record.pod));
    }
  }

  /// The first step: all that the run's own namespace holds.
  const Report& readPods(bool isCurrent, int earlierAttempts) {
    const bool hasNoPods = pods_.empty() && !objects_.isRootGone && !ownerHasEnded(objects_.root);
    inquiry->look["cluster"] = cluster_.api.access().name;
    inquiry->look["run"] = JsonObject{{"id", objectName(objects_.root)},
                                      {"uid", orNull(objectUid(objects_.root))},
                                      {"kind", orNull(textAt(objects_.root, "kind"))},
                                      {"namespace", objectSpace(objects_.root)},
                                      {"created", valueAt(objects_.root, "metadata.creationTimestamp")},
                                      {"has_no_pods", hasNoPods},
                                      {"earlier_attempts", earlierAttempts}};
    const Json telemetry = inquiry->look["telemetry"] = telemetryOf(cluster_, objects_);
    inquiry->addStep({"telemetry", TriageOutcome::kClear, describeTelemetry(telemetry)});
    const size_t events = addPodsAndEvents(isCurrent);
    const bool wasDisrupted =
        std::ranges::any_of(pods_, [](const PodRecord& record) { return deletionOf(record.pod).has_value(); });
    if (!ownerSucceeded(objects_.root) && (hasNoPods || wasDisrupted || !unscheduled_.empty()))
      inquiry->addObjects("queues.json", findQueueObjects(cluster_, objects_));
    Sources logs =
        fetchRunLogs(cluster_.api, pods_, objects_.nodes, recollection_.budget, recollection_.logs, request_.settings);
    const std::string seen = fmt::format("{}, {} and {}", counted(pods_.size(), "pod"), counted(events, "event"),
                                         counted(logs.texts.size(), "log"));
    std::optional<Instant> lastOutput;
    for (BundledFile& file : logs.texts) {
      lastOutput = std::max(lastOutput, lastTimeIn(file.text));
      inquiry->add(std::move(file));
    }
    inquiry->look["last_output"] = orNull(lastOutput);
    inquiry->addGaps(logs.gaps);
    noteStep(*inquiry, "pods", {}, seen);
    return inquiry->report();
  }

  void walkOn(std::span<const Gap> nodeGaps) {
    if (const Citation before = inquiry->report().verdict.at;
        recollection_.addAgentEvidence && recollection_.addAgentEvidence(pods_, *inquiry))
      noteStep(*inquiry, "agent", before, "what the agents recorded on the nodes");
    addMonitoring(inquiry->report(), request_.settings, sharedSince_, now_, *inquiry);
    std::vector<Json> suspects;
    for (const Json& node : objects_.nodes) {
      if (nodeNames_.contains(objectName(node))) suspects.push_back(node);
    }
    bool isSettled = isRootCause(inquiry->report()) || inquiry->report().run.state == RunState::kSucceeded;
    const Cause cause = inquiry->report().verdict.cause;
    if (!unscheduled_.empty() && (domainOf(cause) == Domain::kScheduling || cause == Cause::kHealthy))
      inquiry->addObjects("autoscaler.json", findAutoscalerObjects(cluster_, objects_));
    if (!isSettled && !unscheduled_.empty() &&
        (cause == Cause::kInsufficientGpu || cause == Cause::kClaimUnallocatable)) {
      suspects = weighCapacity();
      isSettled = suspects.empty();
    } else if (!isSettled) {
      readNodes(suspects, nodeGaps);
      isSettled = isRootCause(inquiry->report()) || !hasFailed(inquiry->report()) || nodeNames_.empty();
    }
    // One node may be there in several revisions.
    suspects.erase(std::ranges::unique(suspects, {}, objectName).begin(), suspects.end());
    walkOnNodes(cluster_, std::move(suspects), isSettled, objectSpace(objects_.root), sharedSince_, request_, *inquiry);
    addVolumes();
    inquiry->addGaps(objects_.gaps);
  }

  void comparePlacement(std::vector<Json> earlier) {
    if (!isNetworkSymptom(inquiry->report().verdict) || pods_.empty()) return;
    std::vector<Json> pods;
    std::set<std::string> uids;
    for (const PodRecord& record : pods_) uids.insert(objectUid(pods.emplace_back(record.pod)));
    std::erase_if(earlier, [&](const Json& pod) { return uids.contains(objectUid(pod)); });
    const auto main = std::ranges::find_if(pods, podUsesAccelerator);
    const Json& sample = main == pods.end() ? pods.front() : *main;
    if (earlier.empty())
      earlier =
          recollection_.earlierPods ? recollection_.earlierPods(sample) : findEarlierPods(cluster_.api, sample, uids);
    if (!earlier.empty()) inquiry->look["placement"] = placementOf(cluster_, pods, earlier);
  }

  std::unique_ptr<Inquiry> inquiry;

 private:
  size_t addPodsAndEvents(bool isCurrent) {
    std::vector<Json> pods;
    std::map<std::string, const Json*> byUid;
    std::set<std::string> claimNames;
    JsonArray changes;
    for (const PodRecord& record : pods_) {
      if (record.withHealth.is_object()) pods.push_back(record.withHealth);
      pods.push_back(record.pod);
      byUid[objectUid(record.pod)] = &record.pod;
      for (std::string& name : claimsOf(record.pod)) claimNames.insert(std::move(name));
      changes.insert(changes.end(), record.healthChanges.begin(), record.healthChanges.end());
    }
    std::vector<Json> events;
    std::ranges::copy_if(objects_.events, std::back_inserter(events), [&](const Json& event) {
      return textAt(event, "involvedObject.kind") == "Pod"
                 ? stillBearsOn(event, byUid[textAt(event, "involvedObject.uid")])
                 : isCurrent && !ownerSucceeded(objects_.root);
    });
    std::ranges::stable_sort(events, {},
                             [](const Json& event) { return std::pair(timeOfEvent(event), revisionOf(event)); });
    std::vector<Json> claims;
    std::ranges::copy_if(objects_.claims, std::back_inserter(claims),
                         [&](const Json& claim) { return claimNames.contains(objectName(claim)); });
    std::vector<Json> slices;
    std::ranges::copy_if(objects_.slices, std::back_inserter(slices),
                         [&](const Json& slice) { return nodeNames_.contains(textAt(slice, "spec.nodeName")); });
    if (isCurrent) inquiry->addObjects("owners.json", objects_.owners);
    inquiry->addObjects("pods.json", pods);
    inquiry->addObjects("events.json", events);
    inquiry->addObjects("claims.json", claims);
    inquiry->addObjects("slices.json", slices);
    inquiry->look["health_changes"] = std::move(changes);
    if (!ownerHasEnded(objects_.root) || !isCurrent) {
      inquiry->look["deleted_pods"] = deletedPodsOf(pods_);
      inquiry->look["vanished_pods"] = vanishedPodsOf(pods_);
    }
    return events.size();
  }

  void readNodes(const std::vector<Json>& nodes, std::span<const Gap> nodeGaps) {
    if (nodeNames_.empty()) return;
    inquiry->addGaps(nodeGaps);
    const Citation before = inquiry->report().verdict.at;
    std::vector<Json> events = standingEventsOf(objects_, nodeNames_, inquiry->report().run.end);
    std::vector<Json> bearing = nodes;
    dropLaterOutages(pods_, bearing, events);
    if (recollection_.isForOwner) {
      std::erase_if(events, [&](const Json& event) {
        return !inquiry->knows(textAt(event, "reason") + ": " + textAt(event, "message"));
      });
    }
    inquiry->addObjects("nodes.json", bearing);
    inquiry->addObjects("node-events.json", events);
    std::vector<Json> latest(nodes.rbegin(), nodes.rend());
    latest.erase(std::ranges::unique(latest, {}, objectName).begin(), latest.end());
    if (nodes.empty() && !nodeGaps.empty()) {
      inquiry->addStep({"nodes", TriageOutcome::kNotRead, "they could not be read"});
    } else {
      noteStep(*inquiry, "nodes", before, nodes.empty() ? "they have left the cluster" : describeNodes(latest));
    }
  }

  /// Gives the nodes that keep back GPUs on which the pod would fit.
  std::vector<Json> weighCapacity() {
    const Citation before = inquiry->report().verdict.at;
    const size_t gapsBefore = objects_.gaps.size();
    Capacity capacity = findCapacity(cluster_, *unscheduled_.front(), objects_);
    if (objects_.gaps.size() > gapsBefore) {
      inquiry->addStep({"nodes", TriageOutcome::kNotRead, "they could not be read"});
      return {};
    }
    JsonArray withoutGpus;
    for (const Json& node : capacity.withholding) {
      if (acceleratorCapacityOf(node) == 0) withoutGpus.emplace_back(objectName(node));
    }
    const std::string seen = fmt::format(
        "{} that the pod may use{}", counted(capacity.pools.size(), "GPU pool"),
        capacity.withholding.empty() ? "" : "; GPUs are not offered by " + objectName(capacity.withholding.front()));
    inquiry->look["request"] = requestOf(*unscheduled_.front(), unscheduled_.size(), objects_.claims);
    inquiry->look["pools"] = std::move(capacity.pools);
    inquiry->look["nodes_without_gpus"] = std::move(withoutGpus);
    inquiry->addObjects("nodes.json", capacity.withholding);
    const auto rules = cluster_.discovery.find("resource.k8s.io", "devicetaintrules");
    if (rules && !claimsOf(*unscheduled_.front()).empty())
      inquiry->addObjects("taint-rules.json",
                          objects_.take(cluster_.api.list({*rules}), "The devices that a rule keeps out of use"));
    noteStep(*inquiry, "nodes", before, seen);
    return std::move(capacity.withholding);
  }

  void addVolumes() {
    JsonArray volumes = measureVolumes(cluster_.api, pods_, now_, objects_.gaps);
    for (Json& volume : volumes) {
      for (const Json& last : recollection_.volumes == nullptr ? JsonArray() : *recollection_.volumes) {
        if (textAt(last, "claim") != textAt(volume, "claim")) continue;
        // Checkpoints come in bursts, so a long base gives the truer rate. A clean-up starts it anew.
        const bool keepsBase = instantAt(last, "earlier.time") > now_ - std::chrono::hours(6) &&
                               integerAt(last, "earlier.used_bytes") <= integerAt(last, "used_bytes");
        const Json& base = keepsBase ? valueAt(last, "earlier") : last;
        volume.as_object()["earlier"] =
            JsonObject{{"time", valueAt(base, "time")}, {"used_bytes", valueAt(base, "used_bytes")}};
      }
    }
    if (recollection_.volumes != nullptr && !volumes.empty()) *recollection_.volumes = volumes;
    inquiry->look["volumes"] = std::move(volumes);
  }

  const Cluster& cluster_;
  const Request& request_;
  WorkloadObjects& objects_;
  std::vector<PodRecord> pods_;
  const Recollection& recollection_;
  Instant now_;
  std::set<std::string> nodeNames_;
  std::vector<const Json*> unscheduled_;
  std::optional<Instant> sharedSince_;
};

}  // namespace

bool supersedes(const Report& current, const Report& earlier) {
  const bool onlyWaits = current.run.state == RunState::kPending || current.verdict.cause == Cause::kCancelled;
  return !hasFailed(earlier) || earlier.verdict.cause == Cause::kCancelled || (hasFailed(current) && !onlyWaits) ||
         current.run.state == RunState::kSucceeded || current.run.lastStep > earlier.run.lastStep;
}

JsonArray asOtherAttempt(const Report& other, std::string_view which) {
  if (!hasFailed(other)) return {};
  return JsonArray{Json(JsonObject{{"cause", nameOf(other.verdict.cause)},
                                   {"summary", fmt::format("{}: {}", which, other.verdict.title)},
                                   {"node", orNull(other.verdict.node)},
                                   {"uuid", orNull(other.verdict.device.uuid)}})};
}

std::unique_ptr<Inquiry> triageWorkload(const Cluster& cluster, const Investigator& investigator,
                                        WorkloadObjects objects, std::vector<Gap> nodeGaps,
                                        const Recollection& recollection, Instant now) {
  PodAttempts attempts = splitIntoAttempts(objects);
  AttemptTriage current(cluster, investigator, objects, std::move(attempts.current), recollection, now);
  const Report& present = current.readPods(/*isCurrent=*/true, attempts.replacements);
  std::vector<Json> earlierPods;
  std::ranges::transform(attempts.earlier, std::back_inserter(earlierPods), &PodRecord::pod);
  if (!attempts.earlier.empty() && recollection.choice != AttemptChoice::kLatest) {
    AttemptTriage earlier(cluster, investigator, objects, std::move(attempts.earlier), recollection, now);
    const Report& past = earlier.readPods(/*isCurrent=*/false, attempts.replacements - 1);
    if (recollection.choice == AttemptChoice::kBeforeLatest || !supersedes(present, past)) {
      earlier.inquiry->look["other_attempts"] = asOtherAttempt(present, "Its replacement");
      earlier.walkOn(nodeGaps);
      earlier.comparePlacement({});
      return std::move(earlier.inquiry);
    }
    current.inquiry->look["other_attempts"] = asOtherAttempt(past, "The attempt before");
  }
  current.walkOn(nodeGaps);
  current.comparePlacement(std::move(earlierPods));
  return std::move(current.inquiry);
}

std::unique_ptr<Inquiry> triageNode(const Cluster& cluster, const Investigator& investigator, WorkloadObjects objects,
                                    Instant now) {
  const Request& request = investigator.request();
  const std::string name = objectName(objects.nodes.front());
  auto inquiry = std::make_unique<Inquiry>(investigator, now);
  inquiry->look["cluster"] = cluster.api.access().name;
  const Json telemetry = inquiry->look["telemetry"] = telemetryOf(cluster, objects);
  inquiry->addStep({"telemetry", TriageOutcome::kClear, describeTelemetry(telemetry)});
  std::vector<Json> pods;
  std::ranges::transform(objects.pods, std::back_inserter(pods), &PodRecord::pod);
  inquiry->addObjects("nodes.json", objects.nodes);
  inquiry->addObjects("node-events.json", standingEventsOf(objects, {name}, std::nullopt));
  inquiry->addObjects("slices.json", objects.slices);
  inquiry->addObjects("pods.json", pods);
  inquiry->addObjects("claims.json", objects.claims);
  inquiry->addGaps(objects.gaps);
  if (!objects.slices.empty() && request.probe.empty())
    inquiry->addGaps({{{"The health of the devices that no pod holds",
                        "a DRA driver reports it only through pods, and through taints if it sets any",
                        fmt::format("inquest diagnose node/{} --probe pod", name)}}});
  if (isMeantForGpus(objects.nodes.front()) && acceleratorCapacityOf(objects.nodes.front()) == 0 &&
      objects.slices.empty() && objects.gaps.empty())
    inquiry->look["nodes_without_gpus"] = JsonArray{Json(name)};
  noteStep(*inquiry, "nodes", {}, describeNodes(objects.nodes));
  Report whole;
  whole.allocation = {{name}};
  addMonitoring(whole, request.settings, std::nullopt, now, *inquiry);
  walkOnNodes(cluster, objects.nodes, isRootCause(inquiry->report()), cluster.api.access().space, std::nullopt, request,
              *inquiry);
  return inquiry;
}

}  // namespace inquest
