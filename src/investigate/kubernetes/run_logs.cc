#include "investigate/kubernetes/run_logs.h"

#include <map>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "base/text_ends.h"
#include "investigate/monitoring.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"

namespace inquest {
namespace {

constexpr size_t kWholePods = 32;
constexpr size_t kGlancedPods = 4;
constexpr int kTailLines = 2000;
constexpr size_t kLogReaders = 32;

struct LogTask {
  const PodRecord* record = nullptr;
  LogName name;
  LogLimits limits;
  Result<std::string> text;
};

auto urgencyOf(const PodRecord* record) {
  const Json& pod = record->pod;
  const bool hasFailed = phaseOf(pod) == "Failed" || restartsOf(pod) > 0 || record->isGone;
  const std::string name = objectName(pod);
  // Usually only the first rank prints its progress.
  const bool leads = containsAny(name, {"launcher", "master", "chief", "head"}) || name.ends_with("-0") ||
                     entryAt(pod, "metadata.annotations", "batch.kubernetes.io/job-completion-index") == "0";
  return std::tuple(!hasFailed, endOfPod(pod).value_or(Instant::max()), !leads, name);
}

std::vector<LogTask> planLogs(std::span<const PodRecord> pods, std::span<const Json> nodes, LogBudget budget) {
  std::set<std::string> lostNodes;
  for (const Json& node : nodes) {
    if (!conditionHolds(node, "Ready")) lostNodes.insert(objectName(node));
  }
  std::vector<std::pair<decltype(urgencyOf(nullptr)), const PodRecord*>> order;
  for (const PodRecord& record : pods) order.emplace_back(urgencyOf(&record), &record);
  std::ranges::sort(order);
  if (budget.isGlance) order.resize(std::min(order.size(), kGlancedPods));
  std::vector<LogTask> tasks;
  size_t wholeLogs = 0;
  for (size_t place = 0; place < order.size(); ++place) {
    const PodRecord& record = *order[place].second;
    std::vector<LogName> names = logsOfPod(record.pod);
    if (revisionOf(record.pod) == 0)
      names = {{objectSpace(record.pod), objectName(record.pod), objectUid(record.pod), "all"}};
    LogLimits limits;
    if (budget.isGlance || place >= kWholePods) limits.lines = kTailLines;
    if (lostNodes.contains(nodeOfPod(record.pod))) limits.timeout = std::chrono::seconds(3);
    for (LogName& name : names) tasks.push_back({&record, std::move(name), limits});
    if (!limits.lines) wholeLogs = tasks.size();
  }
  for (LogTask& task : tasks) {
    const size_t share = wholeLogs == tasks.size()
                             ? budget.bytes / wholeLogs
                             : budget.bytes / 2 / (task.limits.lines ? tasks.size() - wholeLogs : wholeLogs);
    task.limits.bytes = std::min(task.limits.bytes, share);
  }
  return tasks;
}

Result<std::string> fetchOneLog(const ApiClient& api, const LogTask& task, LogKeeper* keeper,
                                const Settings& settings) {
  const Json& pod = task.record->pod;
  const auto kept = keeper == nullptr ? std::nullopt : keeper->find(task.name);
  if (kept && kept->isWhole) return endsOf(kept->text, task.limits.bytes);
  // By now its name may be another pod's.
  const auto served = task.record->isGone ? tl::unexpected(ApiError{404, "Kubernetes deletes a log with its pod"})
                                          : readPodLog(api, task.name, task.limits);
  if (served && (!served->empty() || !kept))
    return keeper == nullptr ? *served : keepLog(*keeper, task.name, *served, task.limits);
  std::string why = served ? "it is empty" : served.error().message;
  if (!served && served.error().status / 100 == 5)
    why = fmt::format("the kubelet of {} does not answer", nodeOfPod(pod));
  if (!settings.loki.url.empty() && !task.name.isPrevious) {
    const auto lines =
        fetchPodLogFromLoki(settings, task.name.space, task.name.pod, creationOf(pod) - std::chrono::seconds(5),
                            endOfPod(pod).value_or(currentTime()) + std::chrono::minutes(5));
    if (lines && !lines->empty()) return endsOf(*lines, task.limits.bytes);
    why += lines ? ", and Loki has none" : "; " + lines.error().message;
  }
  if (kept) return endsOf(kept->text, task.limits.bytes);
  return failure(why);
}

}  // namespace

std::string keepLog(LogKeeper& keeper, const LogName& name, std::string served, const LogLimits& limits) {
  // After a rotation the cluster serves only the newest file.
  if (auto kept = keeper.find(name); kept && firstTimeIn(kept->text) < firstTimeIn(served))
    served = endsOf(joinedLogs(std::move(kept->text), served), std::max(limits.bytes, served.size()));
  keeper.keep(name, {served, name.ended && !limits.lines});
  return served;
}

Sources fetchRunLogs(const ApiClient& api, std::span<const PodRecord> pods, std::span<const Json> nodes,
                     LogBudget budget, LogKeeper* keeper, const Settings& settings) {
  std::vector<LogTask> tasks = planLogs(pods, nodes, budget);
  const auto deadline = std::chrono::steady_clock::now() + 4 * settings.kubernetes.timeout;
  forEachInParallel(tasks.size(), kLogReaders, [&](size_t index) {
    tasks[index].text = std::chrono::steady_clock::now() > deadline ? failure("reading the logs took too long")
                                                                    : fetchOneLog(api, tasks[index], keeper, settings);
  });
  Sources sources;
  std::map<std::string, std::set<std::string>> unread;
  for (LogTask& task : tasks) {
    if (task.text) {
      sources.texts.push_back(
          {.source = task.name.source(), .text = std::move(*task.text), .author = "job", .isCollected = true});
    } else if (!task.name.isPrevious || phaseOf(task.record->pod) != "Running" ||
               conditionHolds(task.record->pod, "Ready")) {
      // The kubelet keeps one ended instance, so while the current one has ended there is no previous to miss.
      unread[task.text.error().message].insert(task.name.pod);
    }
  }
  for (const auto& [why, names] : unread) {
    sources.gaps.push_back({fmt::format("The log of {}{}", *names.begin(),
                                        names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""),
                            why,
                            {}});
  }
  return sources;
}

}  // namespace inquest
