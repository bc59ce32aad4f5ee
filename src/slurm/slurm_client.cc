#include "slurm/slurm_client.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/slurm/host_list.h"
#include "readers/slurm/slurm_table.h"

namespace inquest {
namespace {

bool isOutOfService(std::string_view state) {
  const std::string lowered = lowerCased(state);
  return lowered.starts_with("down") || containsAny(lowered, {"drain", "fail", "inval", "reboot^"});
}

}  // namespace

std::string scontrolValue(std::string_view text, std::string_view key, bool isWholeLine) {
  const std::string start = fmt::format("{}=", key);
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (isWholeLine && line.starts_with(start)) return std::string(line.substr(start.size()));
    // The name is the user's text, and ends its line.
    if (const size_t name = line.find("JobName="); name != std::string_view::npos) line = line.substr(0, name);
    for (const std::string_view word : split(isWholeLine ? "" : line, ' ')) {
      if (word.starts_with(start)) return std::string(word.substr(start.size()));
    }
  }
  return {};
}

std::optional<Instant> slurmInstant(std::string_view text) {
  const LogTime time = slurmTime(text);
  return time.basis == LogTime::Basis::kUtc ? std::optional(time.face) : std::nullopt;
}

std::vector<int> indexesIn(std::string_view ranges) {
  constexpr size_t kMostDevices = 1024;
  std::vector<int> indexes;
  for (const std::string& name :
       expandHostList(fmt::format("i[{}]", ranges), kMostDevices).value_or(std::vector<std::string>()))
    indexes.push_back(static_cast<int>(std::min<int64_t>(parseInteger(name.substr(1)).value_or(0), UINT16_MAX)));
  return indexes;
}

Child SlurmClient::start(const Command& command, Duration timeout) const {
  // A user's defaults would filter the rows or change their form.
  ChildOptions options{
      .timeout = timeout,
      .environment = {"SLURM_TIME_FORMAT=%s", "SINFO_", "SQUEUE_", "SACCT_", "SCONTROL_", "SLURM_JSON", "SLURM_YAML"}};
  if (!conf_.empty()) options.environment.push_back("SLURM_CONF=" + conf_);
  return startProgram(command, folders_, options);
}

Result<std::string> SlurmClient::run(const Command& command) const {
  Finished done = start(command, timeout_).finish();
  if (done.ok()) return std::move(done.out);
  return failure(done.how == Finished::How::kNotStarted ? done.problem() : command.front() + ": " + done.problem());
}

Result<NodeStatus> SlurmClient::lookUp(const std::string& node) const {
  const auto text = run({"scontrol", "-a", "show", "node", node});
  if (!text) return tl::unexpected(text.error());
  NodeStatus status{scontrolValue(*text, "NodeName"), {}, scontrolValue(*text, "State")};
  if (status.name != node || status.state.empty()) return failure("scontrol does not know the node " + node);
  const std::string pools = scontrolValue(*text, "Partitions");
  for (const std::string_view pool : split(pools, ',')) status.pools.emplace_back(pool);
  status.isOut = isOutOfService(status.state) || contains(status.state, "REBOOT_ISSUED");
  status.rebootPending = contains(status.state, "REBOOT");
  status.started = slurmInstant(scontrolValue(*text, "SlurmdStartTime"));
  status.reason = scontrolValue(*text, "Reason", /*isWholeLine=*/true);
  // It ends with " [who@when]".
  if (const size_t open = status.reason.rfind(" ["); open != std::string::npos && status.reason.ends_with(']')) {
    const size_t at = status.reason.rfind('@');
    status.since = slurmInstant(status.reason.substr(at + 1, status.reason.size() - at - 2));
    status.reason.resize(open);
  }
  return status;
}

Result<std::vector<NodeStatus>> SlurmClient::listNodes() const {
  const auto text = run({"sinfo", "--all", "--noheader", "--Node", "--format=%N|%R|%T|%H|%E"});
  if (!text) return tl::unexpected(text.error());
  std::map<std::string_view, NodeStatus> byName;
  for (const std::string_view line : split(*text, '\n')) {
    const auto cells = split(line, '|');
    if (cells.size() < 5) continue;
    NodeStatus& status = byName[cells[0]];
    status.name = cells[0];
    status.pools.emplace_back(cells[1]);
    status.state = cells[2];
    status.since = slurmInstant(cells[3]);
    status.reason = line.substr(static_cast<size_t>(cells[4].data() - line.data()));
    // sinfo shows only one word of the state, and a node has a reason only while it is out.
    status.isOut = isOutOfService(status.state) || status.reason != "none";
  }
  std::vector<NodeStatus> nodes;
  nodes.reserve(byName.size());
  for (auto& [name, status] : byName) nodes.push_back(std::move(status));
  return nodes;
}

Command SlurmClient::commandFor(const Step& step) const {
  // With ASAP or nextstate, a reboot would erase every drain, also an admin's.
  if (step.kind == StepKind::kReboot) return {"scontrol", "reboot", step.node};
  if (step.kind == StepKind::kResume) return {"scontrol", "update", "nodename=" + step.node, "state=resume"};
  return {"scontrol", "update", "nodename=" + step.node, "state=drain", "reason=" + step.reason};
}

Result<void> SlurmClient::perform(const Step& step) const {
  return run(commandFor(step)).map([](const std::string&) {});
}

Result<std::optional<std::vector<int>>> SlurmClient::gresInUse(const std::string& node) const {
  return run({"scontrol", "-a", "-d", "show", "node", node})
      .map([](const std::string& text) -> std::optional<std::vector<int>> {
        // "gpu:h100:2(IDX:0-1),shard:0"
        const std::string used = scontrolValue(text, "GresUsed");
        std::vector<int> indexes;
        for (size_t at = used.find("(IDX:"); at != std::string::npos; at = used.find("(IDX:", at + 1))
          std::ranges::copy(indexesIn(used.substr(at + 5, used.find(')', at) - at - 5)), std::back_inserter(indexes));
        const bool isIdle = isOneOf(scontrolValue(text, "CPUAlloc"), {"", "0"});
        if (!isIdle && (!contains(used, "(IDX:") || containsAny(used, {"shard", "mps"}))) return std::nullopt;
        return indexes;
      });
}

}  // namespace inquest
