#include "cli/flags/run_command_line.h"
#include "execute/slurm_retry/as_owner.h"
#include "hook/hook.h"

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  if (arguments.size() == 1 && arguments.front() == inquest::kOwnersTaskWord) return inquest::carryOutOwnersTask();
  // slurm.conf gives its programs no arguments.
  if (arguments.empty() && inquest::isCalledBySlurm()) arguments = {"hook"};
  return inquest::runCommandLine(std::move(arguments),
                                 argc > 0 && std::string_view(argv[0]).ends_with("kubectl-inquest"));
}
