#include "node/usage/process_meter.h"

#include <fmt/format.h>

#include "node/usage/gauges.h"

namespace inquest {
namespace {

/// Not from smaps, whose reading holds a lock that the process needs for every new mapping.
std::optional<double> residentBytes(const SystemTree& tree, const std::vector<pid_t>& pids) {
  constexpr double kKilobyte = 1024;
  std::optional<double> own;
  double shared = 0;
  for (const pid_t pid : pids) {
    const std::string status = tree.wholeText(fmt::format("/proc/{}/status", pid));
    auto anonymous = numberOfLine(status, "RssAnon:");
    if (!anonymous) anonymous = numberOfLine(status, "VmRSS:");
    if (anonymous) own = own.value_or(0) + *anonymous;
    // Several map the same segments.
    shared = std::max(shared, numberOfLine(status, "RssShmem:").value_or(0));
  }
  return own ? std::optional((*own + shared) * kKilobyte) : std::nullopt;
}

}  // namespace

void ProcessMeter::passOnTheEnded(Members& living) const {
  const auto lives = [&](const Members::value_type& member) {
    const auto found = living.find(member.first);
    return found != living.end() && found->second.stat.start == member.second.stat.start;
  };
  for (const auto& ended : members_) {
    if (lives(ended)) continue;
    auto heir = members_.find(ended.second.stat.parent);
    for (size_t steps = 0; heir != members_.end() && !lives(*heir) && steps < members_.size(); ++steps)
      heir = members_.find(heir->second.stat.parent);
    if (heir == members_.end() || !lives(*heir)) continue;
    Inherited& counted = living.at(heir->first).counted;
    counted[0] += ended.second.stat.cpuSeconds;
    for (size_t index = 0; index < counted.size(); ++index) counted.at(index) += ended.second.counts.at(index);
  }
}

void ProcessMeter::addGrowth(const Member& before, Member& after) {
  cpuSeconds_ += std::max(after.stat.cpuSeconds - before.stat.cpuSeconds, 0.0);
  for (size_t index = 0; index < totals_.size(); ++index) {
    // A zombie's traffic cannot be read.
    after.counts.at(index) = std::max(after.counts.at(index), before.counts.at(index));
    const double growth = std::max(after.counts.at(index) - before.counts.at(index) - before.counted.at(index), 0.0);
    const double repeated = std::min(growth, after.counted.at(index));
    totals_.at(index) += growth - repeated;
    after.counted.at(index) -= repeated;
  }
}

std::optional<RunTotals> ProcessMeter::read(const SystemTree& tree, const std::vector<pid_t>& pids) {
  Members living;
  bool hasTraffic = false;
  for (const pid_t pid : pids) {
    const auto stat = processStatOf(tree, pid);
    if (!stat) continue;
    const std::string traffic = tree.text(fmt::format("/proc/{}/io", pid));
    hasTraffic = hasTraffic || !traffic.empty();
    living[pid] = {*stat,
                   {stat->childCpuSeconds, numberOfLine(traffic, "read_bytes:").value_or(0),
                    numberOfLine(traffic, "write_bytes:").value_or(0)}};
  }
  passOnTheEnded(living);
  for (auto& [pid, member] : living) {
    const auto known = members_.find(pid);
    addGrowth(known != members_.end() && known->second.stat.start == member.stat.start ? known->second : Member(),
              member);
  }
  members_ = std::move(living);
  RunTotals totals{.cpuSeconds = cpuSeconds_ + totals_[0], .memory = residentBytes(tree, pids)};
  // Only a process that has ended has no memory.
  if (!totals.memory) return std::nullopt;
  if (hasTraffic) {
    totals.diskRead = totals_[1];
    totals.diskWritten = totals_[2];
  }
  return totals;
}

}  // namespace inquest
