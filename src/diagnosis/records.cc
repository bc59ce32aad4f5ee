#include "diagnosis/records.h"

#include <map>
#include <set>

#include "base/text.h"

namespace inquest {
namespace {

/// Whether the path holds the name, and not as part of a longer one.
bool pathNames(std::string_view path, const std::string& name) {
  for (size_t at = path.find(name); !name.empty() && at != std::string_view::npos; at = path.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !isAlnum(path[at - 1])) && (end == path.size() || !isAlnum(path[end]))) return true;
  }
  return false;
}

}  // namespace

std::vector<RunRecords> groupRecords(std::span<const Log* const> logs) {
  // An event names its pod, and only the pod names its run.
  std::map<std::pair<std::string, std::string>, std::string> runOfPod;
  for (const Log* log : logs) {
    for (const Workload& workload : log->workloads) {
      if (!workload.pod.empty() && !workload.id.empty()) runOfPod[{workload.space, workload.pod}] = workload.id;
    }
  }
  const auto looked = std::ranges::find_if(logs, [](const Log* log) { return log->look && !log->look->runId.empty(); });
  std::map<std::pair<std::string, std::string>, RunRecords> byId;
  for (const Log* log : logs) {
    for (const Workload& workload : log->workloads) {
      const auto known = runOfPod.find({workload.space, workload.pod});
      std::string id = known == runOfPod.end() ? workload.id : known->second;
      if (id.empty()) id = workload.pod;
      const bool isLookedAt = looked != logs.end() && workload.scheduler == Scheduler::kKubernetes;
      if (isLookedAt) id = (*looked)->look->runId;
      RunRecords& run = byId[{id, isLookedAt ? "" : workload.space}];
      run.id = std::move(id);
      run.members.push_back({&workload, log});
    }
  }
  std::vector<RunRecords> runs;
  for (auto& [key, run] : byId) {
    // Of a Slurm job that was requeued, the last start is judged.
    const auto startOf = [](const CitedWorkload& member) { return member.workload->start.face; };
    const LogTime latest = std::ranges::max_element(run.members, {}, startOf)->workload->start;
    std::erase_if(run.members, [&](const CitedWorkload& member) {
      const LogTime& start = member.workload->start;
      return member.workload->scheduler == Scheduler::kSlurm && start.basis == latest.basis && start.face < latest.face;
    });
    runs.push_back(std::move(run));
  }
  return runs;
}

const RunRecords* recordsNamedBy(std::span<const Log* const> logs, const std::string& runId,
                                 const std::vector<RunRecords>& runs) {
  if (const auto found = std::ranges::find(runs, runId, &RunRecords::id); found != runs.end() && !runId.empty())
    return &*found;
  std::set<std::string> pods;
  std::vector<std::string_view> paths;
  for (const Log* log : logs) {
    if (!log->showsRun()) continue;
    paths.emplace_back(log->source);
    for (const Observation& seen : log->segments.back().observations) pods.insert(seen.who.pod);
    for (const Placement& placement : log->segments.back().placements) pods.insert(placement.who.pod);
  }
  for (const RunRecords& run : runs) {
    for (const CitedWorkload& member : run.members) {
      const std::string& pod = member.workload->pod;
      if (pod.empty()) continue;
      if (pods.contains(pod) || std::ranges::any_of(paths, [&](std::string_view path) { return pathNames(path, pod); }))
        return &run;
    }
  }
  return nullptr;
}

std::string podOf(const Log& log, const RunRecords& records) {
  if (log.isContainers()) {
    const std::string_view pod = baseName(std::string_view(log.source).substr(0, log.source.rfind('/')));
    if (std::ranges::any_of(records.members, [&](const CitedWorkload& member) { return member.workload->pod == pod; }))
      return std::string(pod);
  }
  std::string named;
  std::set<std::string_view> pods;
  for (const CitedWorkload& member : records.members) {
    const std::string& pod = member.workload->pod;
    if (pod.empty()) continue;
    if (pod.size() > named.size() && pathNames(log.source, pod)) named = pod;
    if (pods.size() < 2) pods.insert(pod);
  }
  if (!named.empty()) return named;
  return pods.size() == 1 ? std::string(*pods.begin()) : std::string();
}

}  // namespace inquest
