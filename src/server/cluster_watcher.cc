#include "server/cluster_watcher.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "kubernetes/follower.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/queues.h"
#include "os/machine.h"

namespace inquest {
namespace {

/// Leaves out the heartbeats.
std::string essenceOf(const Json& object) {
  if (textAt(object, "kind") != "Node") return sha256Of(packJson(valueAt(object, "spec")));
  JsonArray essence{valueAt(object, "spec"), valueAt(object, "status.allocatable"), valueAt(object, "status.capacity"),
                    Json(gpuTypeOf(object))};
  for (const Json& condition : itemsAt(object, "status.conditions"))
    essence.emplace_back(textAt(condition, "type") + textAt(condition, "status"));
  return sha256Of(packJson(essence));
}

/// Keeps each revision of nodes or slices that says something new, with its time.
class RevisionKeeper {
 public:
  RevisionKeeper(Site& site, std::string kind) : site_(site), kind_(std::move(kind)) {
    for (const StoredObject& stored : site.store.standingObjects(kind_))
      standing_[stored.uid] = {stored.subject, essenceOf(stored.object)};
  }

  void onObject(Json& object, bool isDeleted) {
    const std::string node = kind_ == "Node" ? objectName(object) : textAt(object, "spec.nodeName");
    trimNode(object);
    if (isDeleted) {
      remove(objectUid(object));
      return;
    }
    const Standing now{"node/" + node, essenceOf(object)};
    const auto known = standing_.find(objectUid(object));
    if (node.empty() || (known != standing_.end() && known->second == now)) return;
    site_.store.transact([&] {
      site_.store.putObject(
          {kind_, now.first, objectUid(object), textAt(object, "metadata.resourceVersion"), currentTime(), object});
      site_.stirNode(node, currentTime(), /*isFault=*/known != standing_.end());
    });
    standing_[objectUid(object)] = now;
  }

  void onListed(const std::set<std::string>& uids) {
    for (const auto& [uid, standing] : std::map(standing_)) {
      if (!uids.contains(uid)) remove(uid);
    }
  }

 private:
  /// Its subject and its essence.
  using Standing = std::pair<std::string, std::string>;

  void remove(const std::string& uid) {
    if (!standing_.contains(uid)) return;
    site_.store.putObject({kind_, standing_[uid].first, uid, "deleted", currentTime(), {}});
    standing_.erase(uid);
  }

  Site& site_;
  std::string kind_;
  std::map<std::string, Standing> standing_;
};

}  // namespace

std::string watchedVersionsOf(const Cluster& cluster) {
  std::string versions;
  for (const auto& resource :
       {cluster.discovery.claims(), cluster.discovery.slices(), kueueResource(cluster, "workloads")})
    versions.append(resource ? resource->apiVersion() : "").append(" ");
  return versions;
}

ClusterWatcher::~ClusterWatcher() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

ClusterWatcher::ClusterWatcher(Site& site) : site_(site), pods_(site) {
  const Cluster& cluster = *site.cluster;
  const std::vector<std::string>& listed = site.settings.serve.namespaces;
  for (const std::string& space : listed.empty() ? std::vector<std::string>{""} : listed) {
    follow(
        {podsResource(), space}, [this](Json& pod, bool isDeleted) { pods_.onPod(pod, isDeleted); },
        [this, space](const std::set<std::string>& uids) { pods_.onListed(space, uids); });
    follow({eventsResource(), space}, [this](const Json& event, bool) { onEvent(event); });
    if (const auto claims = cluster.discovery.claims())
      follow({*claims, space}, [this](const Json& claim, bool) { onClaim(claim); });
    if (const auto workloads = kueueResource(cluster, "workloads")) {
      follow({*workloads, space}, [this](const Json& workload, bool isDeleted) {
        if (!isDeleted && !conditionHolds(workload, "Admitted") && !conditionHolds(workload, "Finished") &&
            textAt(ownerOf(workload), "kind") != "Pod")
          pods_.onWaitingOwner(ownerOf(workload), objectSpace(workload));
      });
    }
  }
  if (!listed.empty() && std::ranges::count(listed, "default") == 0) {
    follow({eventsResource(), "default"}, [this](const Json& event, bool) {
      if (textAt(event, "involvedObject.kind") == "Node") onEvent(event);
    });
  }
  followRevisions(nodesResource());
  if (const auto slices = cluster.discovery.slices()) followRevisions(*slices);
}

void ClusterWatcher::follow(const ApiPlace& place, OnObject onObject, OnListed onListed) {
  const std::string part =
      fmt::format("watch of {}{}{}", place.resource.plural, place.space.empty() ? "" : " in ", place.space);
  const std::string cursor = fmt::format("{} {}", site_.cluster->api.access().server, part);
  threads_.emplace_back(
      [=, this, onObject = std::move(onObject), onListed = std::move(onListed)](const std::stop_token& stop) {
        Instant saved;
        const auto onProgress = [&](const std::string& revision) {
          // Going over the last second again does no harm.
          if (currentTime() - saved < std::chrono::seconds(1)) return;
          site_.store.setCursor(cursor, revision);
          saved = currentTime();
        };
        const FollowerSink sink{onObject, onListed ? onListed : [](const auto&) {}, onProgress,
                                [&](const std::string& problem) { site_.noteState(part, problem); }};
        const auto resume = [&] { followResource(site_.cluster->api, place, site_.store.cursor(cursor), sink, stop); };
        while (!site_.attempt(part, resume) && pauseFor(std::chrono::seconds(1), stop)) {
        }
      });
}

void ClusterWatcher::followRevisions(const ApiResource& resource) {
  const auto keeper = std::make_shared<RevisionKeeper>(site_, resource.kind);
  follow(
      {resource}, [keeper](Json& object, bool isDeleted) { keeper->onObject(object, isDeleted); },
      [keeper](const std::set<std::string>& uids) { keeper->onListed(uids); });
}

void ClusterWatcher::onEvent(const Json& event) {
  const Json& subject = valueAt(event, "involvedObject");
  const std::string reason = textAt(event, "reason");
  if (isOwnEvent(event) || isOneOf(reason, {"Pulled", "Created", "SuccessfulCreate"})) return;
  const std::string uid = textAt(subject, "uid");
  const bool isOfNode = textAt(subject, "kind") == "Node" && objectSpace(event) == "default";
  if (contains(uid, "/")) return;
  site_.store.putObject(
      {"Event", isOfNode ? "node/" + textAt(subject, "name") : uid, objectUid(event), {}, currentTime(), event});
  if (reason == "FailedCreate") pods_.onWaitingOwner(subject, objectSpace(event));
}

void ClusterWatcher::onClaim(const Json& claim) {
  // By pod, so that the allocation stays when the claim is emptied, or given to another.
  for (const Json& user : itemsAt(claim, "status.reservedFor"))
    site_.store.putObject({"ResourceClaim", textAt(user, "uid"), objectUid(claim), {}, currentTime(), claim});
  if (valueAt(claim, "status.allocation").is_null())
    site_.store.putObject({"ResourceClaim",
                           fmt::format("claim/{}/{}", objectSpace(claim), objectName(claim)),
                           {},
                           {},
                           currentTime(),
                           claim});
}

}  // namespace inquest
