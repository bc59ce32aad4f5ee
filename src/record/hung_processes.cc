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
  if (root > 0) starts_ = ProcessTable(SystemTree("")).family({root}, {});
}

void HungProcesses::dump(const Settings& settings, PartWriter& writer) const {
  constexpr size_t kMostSpied = 32;
  const SystemTree tree("");
  std::string table = "PID STATE WAITS_IN PROGRAM\n";
  std::vector<Child> spies;
  const std::string spy = findProgram("py-spy", settings.path);
  for (const auto& [pid, start] : starts_) {
    const std::string program = tree.linkName(fmt::format("/proc/{}/exe", pid));
    const std::string stat = tree.text(fmt::format("/proc/{}/stat", pid));
    table += fmt::format("{} {} {} {}\n", pid, stat.substr(std::min(stat.rfind(") ") + 2, stat.size()), 1),
                         tree.text(fmt::format("/proc/{}/wchan", pid)), program);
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
    if (const auto now = processStatOf(SystemTree(""), pid); now && now->start == start) kill(pid, number);
  }
}

}  // namespace inquest
