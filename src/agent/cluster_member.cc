#include "agent/cluster_member.h"

#include "kubernetes/follower.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/stop_signal.h"

namespace inquest {
namespace {

void sayIfNew(std::string& said, const std::string& what, const std::string& problem) {
  if (std::exchange(said, problem).empty() && !problem.empty()) say(what + ": " + problem);
}

}  // namespace

Result<std::unique_ptr<ClusterMember>> ClusterMember::join(const Settings& settings, const NodeStore& store) {
  return ApiClient::connect(settings.kubernetes).map([&](std::unique_ptr<ApiClient> api) {
    return std::make_unique<ClusterMember>(settings, store, std::move(api));
  });
}

ClusterMember::ClusterMember(const Settings& settings, const NodeStore& store, std::unique_ptr<ApiClient> api)
    : settings_(settings), api_(std::move(api)) {
  podThread_ = std::jthread(
      [this, pods = PodFollower(settings, store)](const std::stop_token& stop) mutable { followPods(pods, stop); });
  // The first check must know whether the node is being upgraded.
  static_cast<void>(syncNode());
  nodeThread_ = std::jthread([this](const std::stop_token& stop) { followNode(stop); });
}

Json ClusterMember::node() const {
  const std::scoped_lock lock(mutex_);
  return node_;
}

std::multimap<std::string, std::string> ClusterMember::holders() const {
  const std::scoped_lock lock(mutex_);
  return holders_;
}

std::vector<Json> ClusterMember::allocations() const {
  const std::scoped_lock lock(mutex_);
  return allocations_;
}

void ClusterMember::setCondition(JsonObject condition) {
  const std::scoped_lock lock(mutex_);
  if (condition != condition_) hasNewCondition_ = true;
  condition_ = std::move(condition);
}

void ClusterMember::followPods(PodFollower& pods, const std::stop_token& stop) {
  std::string said;
  do {
    const auto hasEnded = pods.poll();
    sayIfNew(said, "the pods' devices are not followed for now", hasEnded ? "" : hasEnded.error().message);
    if (hasEnded.value_or(false)) alarm_ = true;
    const std::scoped_lock lock(mutex_);
    holders_ = pods.holders();
    allocations_ = pods.allocations();
  } while (pauseFor(std::chrono::seconds(1), stop));
}

ApiResult<void> ClusterMember::syncNode() {
  auto node = api_->get({nodesResource(), {}, settings_.node});
  if (!node) return tl::unexpected(node.error());
  trimNode(*node);
  std::unique_lock lock(mutex_);
  node_ = *node;
  JsonObject wanted = condition_;
  lock.unlock();
  const Json& present = conditionOf(*node, "InquestFault");
  if (wanted.empty() ||
      (valueAt(present, "status") == wanted["status"] && valueAt(present, "message") == wanted["message"]))
    return {};
  const Json now(formatRfc3339(std::chrono::floor<std::chrono::seconds>(currentTime())));
  wanted["lastHeartbeatTime"] = now;
  if (valueAt(present, "status") != wanted["status"]) wanted["lastTransitionTime"] = now;
  // With the UID, it cannot reach a new machine of the same name.
  const JsonObject patch{{"metadata", JsonObject{{"uid", objectUid(*node)}}},
                         {"status", JsonObject{{"conditions", JsonArray{Json(wanted)}}}}};
  return api_->patch({nodesResource(), {}, settings_.node, "status"}, patch).map([](const Json&) {});
}

void ClusterMember::followNode(const std::stop_token& stop) {
  std::string said;
  for (Instant due; pauseFor(std::chrono::milliseconds(500), stop);) {
    if (!hasNewCondition_.exchange(false) && currentTime() < due) continue;
    const auto synced = syncNode();
    sayIfNew(said, "the node's condition is not set for now",
             synced || stop.stop_requested() ? "" : synced.error().message);
    due = currentTime() + settings_.agent.interval;
  }
}

}  // namespace inquest
