#include "record/hung_processes.h"

#include <fcntl.h>

#include <csignal>
#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "node/system_tree.h"
#include "os/child.h"
#include "os/machine.h"
#include "os/small_files.h"

namespace inquest {
namespace {

struct ProcessLine {
  std::string state;
  pid_t parent = 0;
  std::string start;
};

ProcessLine processLineOf(pid_t pid) {
  constexpr size_t kStartField = 19;
  const std::string stat = SystemTree("").text(fmt::format("/proc/{}/stat", pid));
  const auto fields = split(std::string_view(stat).substr(std::min(stat.rfind(") ") + 2, stat.size())), ' ');
  if (fields.size() <= kStartField) return {};
  return {std::string(fields[0]), static_cast<pid_t>(parseInteger(fields[1]).value_or(0)),
          std::string(fields[kStartField])};
}

/// A write to a rank's pipe makes it dump.
void collectFlightDumps(PartWriter& writer) {
  const std::string pipes(environmentVariable("TORCH_NCCL_DEBUG_INFO_PIPE_FILE"));
  std::string dumps(environmentVariable("TORCH_FR_DUMP_TEMP_FILE"));
  if (dumps.empty()) dumps = environmentVariable("TORCH_NCCL_DEBUG_INFO_TEMP_FILE");
  if (pipes.empty()) return;
  const std::string folder = contains(pipes, "/") ? pipes.substr(0, pipes.rfind('/') + 1) : "./";
  const std::string_view prefix = std::string_view(pipes).substr(pipes.rfind('/') + 1);
  std::vector<int64_t> ranks;
  for (const std::string& name : namesIn(folder)) {
    if (!name.starts_with(prefix) || !name.ends_with(".pipe")) continue;
    const auto rank = parseInteger(name.substr(prefix.size(), name.rfind('.') - prefix.size()));
    if (rank && Descriptor(open((folder + name).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)).writeAll("1\n"))
      ranks.push_back(*rank);
  }
  if (ranks.empty() || dumps.empty()) return;
  std::this_thread::sleep_for(std::chrono::seconds(3));
  for (const int64_t rank : ranks) {
    if (const auto bytes = readRegularFile(fmt::format("{}{}", dumps, rank)))
      writer.addToDump(fmt::format("flight-rank-{}.pickle", rank), *bytes);
  }
}

}  // namespace

HungProcesses::HungProcesses(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : namesIn("/proc")) {
    if (const auto pid = parseInteger(name)) children.emplace(processLineOf(static_cast<pid_t>(*pid)).parent, *pid);
  }
  for (std::vector<pid_t> next = {root}; root > 0 && !next.empty();) {
    const pid_t pid = next.back();
    next.pop_back();
    if (!starts_.emplace(pid, processLineOf(pid).start).second) continue;
    for (auto [child, last] = children.equal_range(pid); child != last; ++child) next.push_back(child->second);
  }
}

void HungProcesses::dump(const Settings& settings, PartWriter& writer) const {
  constexpr size_t kMostSpied = 32;
  const SystemTree tree("");
  std::string table = "PID STATE WAITS_IN PROGRAM\n";
  std::vector<Child> spies;
  const std::string spy = findProgram("py-spy", settings.path);
  for (const auto& [pid, start] : starts_) {
    const std::string program = tree.linkName(fmt::format("/proc/{}/exe", pid));
    table += fmt::format("{} {} {} {}\n", pid, processLineOf(pid).state, tree.text(fmt::format("/proc/{}/wchan", pid)),
                         program);
    if (!spy.empty() && program.starts_with("python") && spies.size() < kMostSpied)
      spies.push_back(Child::start({spy, "dump", "--nonblocking", "--pid", std::to_string(pid)}, {}));
  }
  for (Child& child : spies) {
    const Finished done = child.finish();
    table.append("\n").append(done.ok() ? done.out : "py-spy " + done.problem() + "\n");
  }
  writer.addToDump("stacks.txt", table);
  collectFlightDumps(writer);
}

void HungProcesses::signalAll(int number) const {
  for (const auto& [pid, start] : starts_) {
    if (!start.empty() && processLineOf(pid).start == start) kill(pid, number);
  }
}

}  // namespace inquest
