#include "node/usage/run_meter.h"

namespace inquest {
namespace {

ControlGroup ownGroupOf(const SystemTree& tree, const SampleTarget& target) {
  if (!target.isScheduled) return {};
  ControlGroup group;
  if (!target.podUid.empty()) group = ControlGroup::ofPod(tree, target.podUid);
  if (!group.exists() && (target.isInside || !target.roots.empty()))
    group = ControlGroup::ofProcess(tree, target.isInside ? "self" : std::to_string(target.roots.front()));
  const bool isPod = !target.pod.empty() || !target.podUid.empty();
  // Where slurmd itself runs in a pod, that pod is not the job's.
  if (!isPod && !group.isSlurmJob) return {};
  return group.exists() || !target.isInside ? group : ControlGroup::ofThisContainer(tree);
}

struct RunMetric {
  const char* name;
  std::optional<double> RunTotals::* total;
  bool isRate;
};

constexpr auto kRunMetrics = std::to_array<RunMetric>({{"cpu", &RunTotals::cpuSeconds, true},
                                                       {"memory", &RunTotals::memory, false},
                                                       {"disk_read", &RunTotals::diskRead, true},
                                                       {"disk_write", &RunTotals::diskWritten, true}});

}  // namespace

std::vector<pid_t> RunMeter::findProcesses(const SystemTree& tree, ProcessTable& table, const SampleTarget& target) {
  if (target.roots.empty() && !target.podUid.empty())
    return (target.isScheduled ? group_ : ControlGroup::ofPod(tree, target.podUid)).processes(tree);
  family_ = table.family(target.roots, family_);
  std::vector<pid_t> pids;
  pids.reserve(family_.size());
  for (const auto& [pid, start] : family_) pids.push_back(pid);
  return pids;
}

void RunMeter::read(const SystemTree& tree, ProcessTable& table, const SampleTarget& target, const std::string& node,
                    Instant now, UsageSample& sample) {
  if (!group_.exists()) group_ = ownGroupOf(tree, target);
  sample.processes = findProcesses(tree, table, target);
  const RunTotals ofGroup = group_.totals(tree);
  const bool isWhole = std::ranges::all_of(kRunMetrics, [&](const RunMetric& one) { return !!(ofGroup.*one.total); });
  const auto ofProcesses = isWhole ? std::nullopt : processes_.read(table.tree(), sample.processes);
  wasSeen_ = wasSeen_ || ofProcesses;
  const auto put = [&](const char* metric, std::optional<double> value, bool isGroups) {
    if (value)
      sample.readings.emplace_back(SeriesKey{metric, Measures::kRun, node, "", isGroups ? -1 : target.rank, target.pod},
                                   *value);
  };
  for (const auto& [name, total, isRate] : kRunMetrics) {
    const bool isGroups = (ofGroup.*total).has_value();
    if (const auto value = isGroups ? ofGroup.*total : ofProcesses.value_or(RunTotals()).*total) {
      put(name, isRate ? rates_[name].next({{isGroups ? "group" : "processes", *value}}, now) : value, isGroups);
    } else if (ofProcesses) {
      sample.absent.push_back({name, "/proc/PID/io cannot be read for its processes"});
    } else if (!wasSeen_ && !group_.exists()) {
      sample.absent.push_back({name, "none of its processes was found"});
    }
  }
  const auto memoryLimit = group_.memoryLimit(tree);
  put("memory_limit", memoryLimit ? memoryLimit : target.memoryLimit, memoryLimit || ofGroup.memory);
  // A pod's quota is its limit, and only stands in for its request.
  auto cores = group_.allottedCores(tree);
  if (!cores && !target.cpuLimit) cores = group_.quotaCores(tree);
  put("cpu_limit", cores ? cores : target.cpuLimit, cores || ofGroup.cpuSeconds);
}

}  // namespace inquest
