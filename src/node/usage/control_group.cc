#include "node/usage/control_group.h"

#include <filesystem>
#include <functional>

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/words.h"
#include "node/usage/gauges.h"

namespace inquest {
namespace {

/// `pathIn` gives the group's path below a mount, for a controller of version 1 or for "", which is version 2.
ControlGroup groupAt(
    const SystemTree& tree,
    const std::function<std::optional<std::string>(const std::string& mount, std::string_view controller)>& pathIn) {
  const auto folderOf = [&](std::string_view controller) {
    const std::string mount = fmt::format("/sys/fs/cgroup{}{}", controller.empty() ? "" : "/", controller);
    const auto path = pathIn(mount, controller);
    return path && tree.has(mount + *path) ? mount + *path : "";
  };
  if (!tree.has("/sys/fs/cgroup/memory") && !tree.has("/sys/fs/cgroup/cpuacct")) {
    const std::string folder = folderOf("");
    return {folder, folder, folder, folder, folder};
  }
  return {folderOf("memory"), folderOf("cpuacct"), folderOf("cpu"), folderOf("cpuset"), folderOf("blkio")};
}

/// From the lines "4:cpu,cpuacct:/path" and "0::/path".
std::string_view pathOfController(std::string_view memberships, std::string_view controller) {
  for (const std::string_view line : split(memberships, '\n')) {
    const auto parts = split(line, ':');
    if (parts.size() >= 3 && std::ranges::count(split(parts[1], ','), controller) > 0)
      return line.substr(parts[0].size() + parts[1].size() + 2);
  }
  return {};
}

/// "pod<uid>", or under systemd "kubepods-burstable-pod<uid>.slice".
bool isPodGroup(std::string_view name) {
  return name.starts_with("pod") || (contains(name, "kubepods") && contains(name, "-pod"));
}

/// The part of a path that is a whole job's or pod's.
std::optional<std::string> jobOrPodIn(std::string_view path) {
  // Seen from another namespace.
  if (contains(path, "/..")) return std::nullopt;
  if (const size_t slurm = path.find("slurm"); slurm != std::string_view::npos) {
    const size_t job = path.find("/job_", slurm);
    const size_t end = job == std::string_view::npos ? path.find("/step_", slurm) : path.find('/', job + 1);
    if (job != std::string_view::npos || end != std::string_view::npos) return std::string(path.substr(0, end));
  }
  std::string above;
  for (const std::string_view name : split(path, '/')) {
    if (name.empty()) continue;
    above += fmt::format("/{}", name);
    if (contains(above, "kubepods") && isPodGroup(name)) return above;
  }
  return std::nullopt;
}

std::optional<std::string> findPodGroup(const SystemTree& tree, const std::string& mount, std::string_view uid) {
  const std::string plain = fmt::format("pod{}", uid);
  std::string slice = plain + ".slice";
  std::ranges::replace(slice, '-', '_');
  for (std::vector<std::string> waiting{""}; !waiting.empty();) {
    const std::string above = std::move(waiting.back());
    waiting.pop_back();
    for (const std::string& name : tree.names(mount + above)) {
      std::string path = fmt::format("{}/{}", above, name);
      if (name == plain || name.ends_with(slice)) return path;
      if (!isPodGroup(name) && (name.starts_with("kube") || isOneOf(name, {"burstable", "besteffort"})))
        waiting.push_back(std::move(path));
    }
  }
  return std::nullopt;
}

std::string groupFile(const SystemTree& tree, const std::string& folder, std::string_view name) {
  return folder.empty() ? "" : tree.wholeText(fmt::format("{}/{}", folder, name));
}

std::optional<double> groupNumber(const SystemTree& tree, const std::string& folder, std::string_view name) {
  return parseCount(trim(groupFile(tree, folder, name)));
}

std::optional<double> groupMemory(const SystemTree& tree, const std::string& folder) {
  auto used = groupNumber(tree, folder, "memory.current");
  // Version 1 gives the sums over the groups below under other names.
  const std::string_view prefix = used ? "" : "total_";
  if (!used) used = groupNumber(tree, folder, "memory.usage_in_bytes");
  const std::string details = groupFile(tree, folder, "memory.stat");
  if (!used || details.empty()) return std::nullopt;
  // Not "file" or "cache", which include shared memory, and that cannot be dropped.
  for (const std::string_view name : {"active_file", "inactive_file", "slab_reclaimable"})
    *used -= numberOfLine(details, fmt::format("{}{} ", prefix, name)).value_or(0);
  return std::max(*used, 0.0);
}

void addGroupTraffic(const SystemTree& tree, const std::string& folder, RunTotals& totals) {
  const std::string_view file = tree.has(folder + "/io.stat") ? "io.stat" : "blkio.throttle.io_service_bytes_recursive";
  if (folder.empty() || !tree.has(fmt::format("{}/{}", folder, file))) return;
  totals.diskRead = totals.diskWritten = 0;
  const std::string table = groupFile(tree, folder, file);
  // "8:0 rbytes=1 wbytes=2", or "8:0 Read 1" and "8:0 Write 2".
  for (const std::string_view line : split(table, '\n')) {
    const auto words = wordsOf(line);
    // A volume's traffic is counted again on its disks.
    if (words.size() < 3 || !tree.names(fmt::format("/sys/dev/block/{}/slaves", words[0])).empty()) continue;
    for (const std::string_view word : words) {
      *totals.diskRead += (word == "Read" ? parseCount(words[2]) : numberOfLine(word, "rbytes=")).value_or(0);
      *totals.diskWritten += (word == "Write" ? parseCount(words[2]) : numberOfLine(word, "wbytes=")).value_or(0);
    }
  }
}

}  // namespace

ControlGroup ControlGroup::ofProcess(const SystemTree& tree, std::string_view process) {
  const std::string memberships = tree.text(fmt::format("/proc/{}/cgroup", process));
  ControlGroup group = groupAt(tree, [&](const std::string& /*mount*/, std::string_view controller) {
    return jobOrPodIn(pathOfController(memberships, controller));
  });
  group.isSlurmJob = containsAny(memberships, {"/job_", "/step_"});
  return group;
}

ControlGroup ControlGroup::ofThisContainer(const SystemTree& tree) {
  return groupAt(tree, [&](const std::string& mount, std::string_view controller) {
    // Only the host's root has the one file, and only it lacks the other.
    const bool isHost = controller.empty() ? !tree.has(mount + "/memory.current") : tree.has(mount + "/release_agent");
    return isHost ? std::nullopt : std::optional<std::string>("");
  });
}

ControlGroup ControlGroup::ofPod(const SystemTree& tree, std::string_view uid) {
  return groupAt(
      tree, [&](const std::string& mount, std::string_view /*controller*/) { return findPodGroup(tree, mount, uid); });
}

RunTotals ControlGroup::totals(const SystemTree& tree) const {
  RunTotals sums{.memory = groupMemory(tree, memory)};
  if (const auto nanoseconds = groupNumber(tree, cpuTime, "cpuacct.usage")) {
    sums.cpuSeconds = *nanoseconds / 1e9;
  } else if (const auto microseconds = numberOfLine(groupFile(tree, cpuTime, "cpu.stat"), "usage_usec ")) {
    sums.cpuSeconds = *microseconds / 1e6;
  }
  addGroupTraffic(tree, disk, sums);
  return sums;
}

std::optional<double> ControlGroup::memoryLimit(const SystemTree& tree) const {
  // Version 1 writes "none" as a number near 2^63.
  constexpr double kNoLimit = 1e18;
  auto limit = groupNumber(tree, memory, "memory.max");
  if (!limit) limit = groupNumber(tree, memory, "memory.limit_in_bytes");
  return limit < kNoLimit ? limit : std::nullopt;
}

std::optional<double> ControlGroup::allottedCores(const SystemTree& tree) const {
  // A pod's set holds the cores that all pods share.
  if (!isSlurmJob) return std::nullopt;
  const std::string list = groupFile(tree, cpuSet, "cpuset.cpus");
  double cores = 0;
  for (const std::string_view range : split(trim(list), ',')) {
    const auto ends = split(range, '-');
    const auto first = parseCount(ends.front());
    const auto last = parseCount(ends.back());
    if (!first || !last) return std::nullopt;
    cores += *last - *first + 1;
  }
  return cores;
}

std::optional<double> ControlGroup::quotaCores(const SystemTree& tree) const {
  const std::string both = groupFile(tree, cpuQuota, "cpu.max");
  const auto words = wordsOf(both);
  const auto quota = words.size() == 2 ? parseCount(words[0]) : groupNumber(tree, cpuQuota, "cpu.cfs_quota_us");
  const auto period = words.size() == 2 ? parseCount(words[1]) : groupNumber(tree, cpuQuota, "cpu.cfs_period_us");
  return quota && period > 0 ? std::optional(*quota / *period) : std::nullopt;
}

std::vector<pid_t> ControlGroup::processes(const SystemTree& tree) const {
  namespace fs = std::filesystem;
  std::vector<pid_t> pids;
  if (!exists()) return pids;
  const auto addFrom = [&](const std::string& folder) {
    const std::string list = SystemTree(folder).wholeText("/cgroup.procs");
    for (const std::string_view line : split(list, '\n')) {
      // One outside this namespace is listed as 0.
      if (const auto pid = parseInteger(line); pid > 0) pids.push_back(static_cast<pid_t>(*pid));
    }
  };
  const std::string top = tree.pathOf(memory.empty() ? cpuTime : memory);
  addFrom(top);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(top, error); !error && entry != fs::end(entry); entry.increment(error)) {
    if (std::error_code ignored; entry->is_directory(ignored)) addFrom(entry->path());
  }
  std::ranges::sort(pids);
  return pids;
}

}  // namespace inquest
