#include "node/usage/slurm_steps.h"

#include <fmt/format.h>

#include "base/cursor.h"
#include "node/usage/gauges.h"
#include "node/usage/process_table.h"
#include "node/usage/process_variables.h"

namespace inquest {
namespace {

constexpr std::string_view kStepDaemon = "slurmstepd";

struct SlurmStepTitle {
  std::string job;
  bool isExtern = false;
};

/// The real one: slurmstepd takes the job's as its effective user for a time.
std::optional<uid_t> ownerOfProcess(const SystemTree& tree, pid_t pid) {
  const auto uid = numberOfLine(tree.text(fmt::format("/proc/{}/status", pid)), "Uid:");
  return uid && *uid <= UINT32_MAX ? std::optional(static_cast<uid_t>(*uid)) : std::nullopt;
}

/// From "slurmstepd: [4182.batch]". Anyone can give that title to a process, even to one that runs sudo.
std::optional<SlurmStepTitle> stepOfDaemon(const SystemTree& tree, pid_t pid) {
  const std::string program = tree.linkName(fmt::format("/proc/{}/exe", pid));
  if (ownerOfProcess(tree, pid) != 0U || !(program.empty() || program.starts_with(kStepDaemon))) return std::nullopt;
  const std::string title = tree.text(fmt::format("/proc/{}/cmdline", pid));
  Cursor cursor(title);
  if (!cursor.take(kStepDaemon) || !cursor.take(": [")) return std::nullopt;
  const std::string_view job = cursor.takeWhile(isAlnum);
  if (job.empty() || !cursor.take('.')) return std::nullopt;
  return SlurmStepTitle{std::string(job), cursor.take("extern")};
}

/// Several slurmd can share a machine.
bool runsOnAnotherNode(const SystemTree& tree, pid_t pid, const std::string& node) {
  const auto variables = variablesOf(tree, pid, {"SLURMD_NODENAME"});
  return !variables.empty() && variables.begin()->second != node;
}

}  // namespace

std::vector<SlurmJobProcesses> findSlurmJobs(const SystemTree& tree, const std::string& node) {
  std::map<pid_t, SlurmStepTitle> steps;
  std::map<pid_t, ProcessStat> others;
  for (const std::string& name : tree.names("/proc")) {
    const auto pid = static_cast<pid_t>(parseInteger(name).value_or(0));
    auto process = pid > 0 ? processStatOf(tree, pid) : std::nullopt;
    if (!process) continue;
    // A task is still named slurmstepd until it runs its program.
    if (process->name != kStepDaemon) {
      others.emplace(pid, std::move(*process));
    } else if (auto step = stepOfDaemon(tree, pid)) {
      steps.emplace(pid, std::move(*step));
    }
  }
  std::map<pid_t, std::vector<pid_t>> tasks;
  for (const auto& [pid, process] : others) {
    const auto step = steps.find(process.parent);
    if (step != steps.end() && !(step->second.isExtern && process.name == "sleep")) tasks[step->first].push_back(pid);
  }
  std::vector<SlurmJobProcesses> jobs;
  for (const auto& [daemon, pids] : tasks) {
    const auto owner = ownerOfProcess(tree, pids.front());
    if (!owner || runsOnAnotherNode(tree, pids.front(), node)) continue;
    const std::string& id = steps.at(daemon).job;
    auto job = std::ranges::find(jobs, id, &SlurmJobProcesses::job);
    if (job == jobs.end()) job = jobs.insert(job, {id});
    job->roots.insert(job->roots.end(), pids.begin(), pids.end());
    // A plug-in's helper runs as root.
    if (job->uid == 0) job->uid = *owner;
  }
  std::ranges::sort(jobs, {}, &SlurmJobProcesses::job);
  return jobs;
}

}  // namespace inquest
