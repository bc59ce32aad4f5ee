#include "agent/pod_follower.h"

#include <set>

#include <fmt/format.h>

#include "base/text_ends.h"
#include "base/url.h"
#include "kubernetes/pod_resources.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"

namespace inquest {

PodFollower::PodFollower(const Settings& settings, const NodeStore& store)
    : settings_(settings), outbox_(store), memoryFile_(store.pathOf("pods.json")) {
  const Json memory = parseJson(readTrustedFile(memoryFile_).value_or(""));
  for (const Json& allocation : itemsAt(memory, "pods")) pods_.emplace(textAt(allocation, "uid"), podOf(allocation));
}

PodFollower::Pod PodFollower::podOf(Json allocation) const {
  std::string folder = fmt::format("{}/{}_{}_{}", settings_.agent.podLogsDir, textAt(allocation, "namespace"),
                                   textAt(allocation, "pod"), textAt(allocation, "uid"));
  return {std::move(allocation), ContainerLogs(std::move(folder))};
}

void PodFollower::queueLogs(const std::string& uid, std::vector<ContainerLogs::Instance> instances) {
  constexpr size_t kMostUnsaved = 64;
  for (auto& [container, restart, text] : instances) {
    if (!text.empty() && !settings_.server.url.empty() && unsaved_.size() < kMostUnsaved)
      unsaved_[fmt::format("logs/{}/{}/{}", urlEncoded(uid), urlEncoded(container), restart)] = std::move(text);
  }
}

Result<void> PodFollower::saveLogs() {
  constexpr size_t kKeptInMemory = size_t{1} << 20U;
  Result<void> saved;
  std::erase_if(unsaved_, [&](const auto& log) { return saved && (saved = outbox_.add(log.first, log.second)); });
  for (auto& [target, text] : unsaved_) {
    if (text.size() > 2 * kKeptInMemory) text = endsOf(text, kKeptInMemory);
  }
  return saved;
}

Result<bool> PodFollower::poll() {
  auto listed = listPodResources(settings_.agent.kubeletDir + "/pod-resources/kubelet.sock");
  if (!listed) return tl::unexpected(listed.error());
  std::set<std::string> present;
  bool hasChanged = false;
  for (Json& allocation : *listed) {
    // The API gives no UID, and names get reused.
    const std::string uid =
        uidOfPodLogs(settings_.agent.podLogsDir, textAt(allocation, "namespace"), textAt(allocation, "pod"));
    if (uid.empty()) continue;
    allocation.as_object()["uid"] = *present.insert(uid).first;
    if (pods_.contains(uid) && pods_.at(uid).allocation == allocation) continue;
    const auto added = settings_.server.url.empty()
                           ? Result<void>()
                           : outbox_.addReport({{"time", formatRfc3339(currentTime())}, {"allocation", allocation}});
    if (!added) return tl::unexpected(added.error());
    pods_.insert_or_assign(uid, podOf(std::move(allocation)));
    hasChanged = true;
  }
  bool hasEnded = false;

  for (auto& [uid, pod] : pods_) {
    const int64_t restarts = pod.logs.restarts();
    queueLogs(uid, present.contains(uid) ? pod.logs.refresh() : pod.logs.finish());
    if (!unsaved_.empty()) static_cast<void>(saveLogs());
    hasEnded = hasEnded || !present.contains(uid) || pod.logs.restarts() != restarts;
  }
  hasChanged =
      std::erase_if(pods_, [&](const auto& entry) { return !present.contains(entry.first); }) > 0 || hasChanged;
  Result<void> sent = saveLogs();
  if (sent && hasChanged)
    sent = replaceFile(
        memoryFile_,
        formatJson(JsonObject{{"schema", "inquest.pods/v1"},
                              {"pods", jsonArray(pods_, [](const auto& entry) { return entry.second.allocation; })}}));
  return sent.map([&] { return hasEnded; });
}

std::multimap<std::string, std::string> PodFollower::holders() const {
  std::multimap<std::string, std::string> names;
  for (const auto& [uid, pod] : pods_) {
    for (const std::string& id : textsAt(pod.allocation, "device_ids"))
      names.emplace(deviceOfPluginId(id).uuid,
                    fmt::format("{}/{}", textAt(pod.allocation, "namespace"), textAt(pod.allocation, "pod")));
  }
  return names;
}

std::vector<Json> PodFollower::allocations() const {
  std::vector<Json> all;
  all.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) all.push_back(pod.allocation);
  return all;
}

}  // namespace inquest
