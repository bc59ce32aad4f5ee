#include "server/pod_recorder.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "execute/retry/original_workload.h"
#include "execute/retry/workload_copy.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"
#include "os/machine.h"
#include "redact/redact.h"

namespace inquest {
namespace {

/// A launcher or a head has no accelerator, and often the only useful log.
bool isPartOfTraining(const Json& pod) {
  const auto containers = itemsAt(pod, "spec.containers");
  return podUsesAccelerator(pod) ||
         (!containers.empty() && textAt(containers.front(), "name") == "ray-job-submitter") ||
         std::ranges::any_of(std::array{"training.kubeflow.org/job-name", "jobset.sigs.k8s.io/jobset-name",
                                        "ray.io/cluster", "leaderworkerset.sigs.k8s.io/name", "volcano.sh/job-name"},
                             [&](std::string_view label) { return !objectLabel(pod, label).empty(); });
}

using HealthByDevice = std::map<std::string, std::pair<std::string, std::string>>;

HealthByDevice healthOfDevices(const Json& pod) {
  HealthByDevice health;
  for (const Json& container : itemsAt(pod, "status.containerStatuses")) {
    for (const Json& resource : itemsAt(container, "allocatedResourcesStatus")) {
      for (const Json& device : itemsAt(resource, "resources"))
        health[textAt(device, "resourceID")] = {textAt(device, "health"), textAt(device, "message")};
    }
  }
  return health;
}

/// True if a device has turned unhealthy, or is so no longer.
bool noteHealthChanges(StoredPod& stored, const Json& pod, Instant now) {
  constexpr size_t kMostChanges = 200;
  HealthByDevice before = healthOfDevices(reportsDeviceHealth(stored.pod) ? stored.pod : stored.withHealth);
  bool matters = false;
  for (const auto& [device, state] : healthOfDevices(pod)) {
    const std::string earlier = before[device].first;
    if (state.first == earlier || (earlier.empty() && state.first != "Unhealthy")) continue;
    matters = matters || state.first == "Unhealthy" || earlier == "Unhealthy";
    if (stored.healthChanges.size() == kMostChanges) stored.healthChanges.erase(stored.healthChanges.begin());
    stored.healthChanges.emplace_back(JsonObject{{"time", formatRfc3339(now)},
                                                 {"pod", objectName(pod)},
                                                 {"device", device},
                                                 {"health", state.first},
                                                 {"message", orNull(state.second)}});
  }
  return matters;
}

/// Changes whenever there may be a new end of a log to save.
auto troubleOf(const Json& pod) {
  size_t failedContainers = 0;
  for (const std::string_view list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const Json& container : itemsAt(pod, list))
      failedContainers += integerAt(container, "state.terminated.exitCode").value_or(0) != 0 ? 1U : 0U;
  }
  return std::tuple(phaseOf(pod) == "Failed", failedContainers, restartsOf(pod),
                    conditionHolds(pod, "DisruptionTarget"), deletionOf(pod) && !podHasEnded(pod));
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): parsing limits the depth
void dropSecrets(Json& object) {
  if (JsonArray* items = object.if_array()) {
    for (Json& item : *items) dropSecrets(item);
  }
  if (!object.is_object()) return;
  for (auto& member : object.as_object()) {
    if (isOneOf(member.key(), {"command", "args", "annotations", "entrypoint", "runtimeEnvYAML"})) {
      member.value() = parseJson(redactSecrets(packJson(member.value())));
      continue;
    }
    if (member.key() != "env" || !member.value().is_array()) {
      dropSecrets(member.value());
      continue;
    }
    JsonArray kept;
    std::ranges::copy_if(member.value().as_array(), std::back_inserter(kept), [](const Json& variable) {
      return startsWithAny(textAt(variable, "name"),
                           {"NCCL_", "TORCH_", "CUDA_", "FI_", "UCX_", "MODEL_REVISION", "INQUEST_MODEL_"});
    });
    member.value() = parseJson(redactSecrets(packJson(kept)));
  }
}

std::vector<Json> PodRecorder::ownersAbove(const Json& reference, const std::string& space) {
  constexpr size_t kLongestChain = 8;
  constexpr size_t kMostRemembered = 256;
  constexpr int kMostTries = 3;
  Cluster& cluster = *site_.cluster;
  const std::scoped_lock lock(mutex_);
  if (owners_.size() > kMostRemembered) owners_.clear();
  std::vector<Json> chain;
  for (Json link = reference; link.is_object() && chain.size() < kLongestChain; link = ownerOf(chain.back())) {
    const std::string kind = textAt(link, "kind");
    // Each of their children is a run of its own.
    if (isOneOf(kind, {"CronJob", "CronWorkflow", "Workflow", "Experiment", "Node"})) break;
    if (!cluster.discovery.resourceOf(link)) static_cast<void>(cluster.discovery.load());
    const auto resource = cluster.discovery.resourceOf(link);
    if (resource && !resource->isNamespaced) break;
    const std::string key = fmt::format("{}/{}", space, textAt(link, "uid"));
    Json& owner = owners_[key];
    if (owner.is_null()) {
      auto found = resource ? cluster.api.get({*resource, space, textAt(link, "name")}) : Json();
      // Else the pods of one run would be filed under two. But one broken kind must not stop the watch for good.
      if (!found && (found.error().status == 0 || found.error().status >= 429) && ++failures_[key] < kMostTries)
        throw StoreError(found.error().message);
      failures_.erase(key);
      owner = found && objectUid(*found) == textAt(link, "uid") ? std::move(*found) : stubOf(link, space);
      dropSecrets(owner);
    }
    // An owner reference can hold any UID, also that of another namespace's run.
    const auto run = creationOf(owner) == Instant() ? site_.store.run(objectUid(owner)) : std::nullopt;
    if (run && run->space != space) break;
    chain.push_back(owner);
  }
  return chain;
}

// NOLINTNEXTLINE(misc-no-recursion): once, without the owners
std::string PodRecorder::addRun(const Json& object, const std::vector<Json>& owners) {
  const Instant now = currentTime();
  const Json& root = owners.empty() ? object : owners.back();
  // Where two namespaces name one UID, the one in which the object could be read is right.
  if (const auto taken = site_.store.run(objectUid(root)); taken && taken->space != objectSpace(object)) {
    if (creationOf(root) == Instant()) return addRun(object, {});
    site_.store.removeRun(taken->id);
  }
  const Instant created = creationOf(creationOf(root) == Instant() ? object : root);
  site_.store.addRun({objectUid(root),
                      site_.cluster->api.access().name,
                      Scheduler::kKubernetes,
                      objectSpace(root),
                      textAt(root, "kind"),
                      objectName(root),
                      {},
                      created,
                      root},
                     site_.nextGlance(now));
  for (const Json& owner : owners) {
    if (textAt(owner, "kind") != "Pod")
      site_.store.putObject({"Owner", objectUid(root), objectUid(owner), {}, now, owner});
  }
  return objectUid(root);
}

void PodRecorder::onPod(Json& pod, bool isDeleted) {
  if ((!site_.settings.serve.allPods && !isPartOfTraining(pod)) || !objectLabel(pod, "inquest/probe").empty()) return;
  const Instant now = currentTime();
  const std::string work = workOf(pod);
  dropSecrets(pod);
  auto known = site_.store.pod(objectUid(pod));
  const bool isNew = !known;
  // Retention has removed it, or would at once.
  if (isNew && podHasEnded(pod) && endOfPod(pod) < now - site_.settings.serve.keep) return;
  if (known && revisionOf(pod) <= revisionOf(known->pod) && isDeleted == known->isGone) return;
  const std::vector<Json> owners = isNew ? ownersAbove(ownerOf(pod), objectSpace(pod)) : std::vector<Json>();
  StoredPod stored = std::move(known).value_or(StoredPod{objectUid(pod)});
  if (isDeleted) markDeleted(pod, now);
  const bool isOver = podHasEnded(stored.pod);
  const bool healthMatters = noteHealthChanges(stored, pod, now);
  const bool isInTrouble = !isOver && phaseOf(pod) != "Succeeded" && troubleOf(pod) != troubleOf(stored.pod);
  const bool hasMoved = phaseOf(pod) != phaseOf(stored.pod) || (isDeleted && !isOver);
  PodRecord record{std::move(stored.pod), std::move(stored.withHealth)};
  addRevision(record, pod);
  if (isDeleted) markDeleted(record.pod, now);
  stored.pod = std::move(record.pod);
  stored.withHealth = std::move(record.withHealth);
  stored.isGone = stored.isGone || isDeleted;
  site_.store.transact([&] {
    if (isNew) {
      stored.run = addRun(stored.pod, owners);
      const std::string original =
          entryAt(owners.empty() ? stored.pod : owners.back(), "metadata.annotations", kOriginalAnnotation);
      site_.store.noteWork(stored.run, work);
      if (!original.empty()) site_.store.noteWork(stored.run, original);
    }
    site_.store.putPod(stored, stored.isGone || podHasEnded(stored.pod) ? endOfPod(stored.pod) : std::nullopt,
                       sha256Of(programOf(stored.pod)));
    if (isInTrouble) site_.store.wantLogs(stored, now);
    if (isInTrouble || healthMatters || hasMoved)
      site_.store.stir(stored.run, now + Site::kLull, isInTrouble || healthMatters);
  });
  if (isInTrouble) site_.logsWanted.ring();
}

void PodRecorder::onListed(const std::string& space, const std::set<std::string>& uids) {
  for (const std::string& uid : site_.store.presentPods(space)) {
    if (auto stored = uids.contains(uid) ? std::nullopt : site_.store.pod(uid)) onPod(stored->pod, /*isDeleted=*/true);
  }
}

void PodRecorder::onWaitingOwner(const Json& reference, const std::string& space) {
  const std::vector<Json> owners = ownersAbove(reference, space);
  if (owners.empty() || creationOf(owners.front()) == Instant() || site_.store.run(objectUid(owners.back()))) return;
  // Its pod templates may lie anywhere in it.
  const bool wantsAccelerators = containsAny(
      packJson(valueAt(owners.front(), "spec")),
      {"nvidia.com/gpu\":", "nvidia.com/mig-", "amd.com/gpu\":", "google.com/tpu\":", "\"resourceClaims\""});
  if (wantsAccelerators || site_.settings.serve.allPods) site_.store.transact([&] { addRun(owners.front(), owners); });
}

}  // namespace inquest
