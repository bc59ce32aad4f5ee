#include "cli/flags/command_line.h"
#include "cli/retry_commands.h"

namespace inquest {
namespace {

void addRunSources(CommandLine& line, CLI::App& command) {
  line.addServerFlag(command, "Take the evidence from inquest's records");
  line.addMonitoringFlags(command);
  line.addClusterFlags(command, /*takesNamespace=*/true);
}

void addRetry(CommandLine& line) {
  const auto request = std::make_shared<RetryRequest>();
  const auto peak = std::make_shared<std::string>();
  CLI::App& command =
      line.add("retry", "Resubmit a run that failed or cannot be scheduled, adapted to the cause",
               [request, peak](const CommonOptions& common) { return runRetry(common, *request, *peak); });
  command.footer(
      "Exit status: 0 if planned, done or unneeded; 1 if it failed, or with --wait the new run did; 4 if it is "
      "refused.");
  command.add_option("target", request->action.target, "KIND/NAME, slurm/JOBID, run/ID or polyaxon/OWNER/PROJECT/UUID")
      ->required()
      ->type_name("");
  command.add_flag("--apply", request->action.apply, "Carry the plan out");
  command.add_flag("--wait", request->waits, "Go on until it is scheduled and its recovery is verified");
  command
      .add_option("--adapt", request->declarationFile,
                  "What may be changed, in place of the workload's own declaration")
      ->type_name("FILE");
  command.add_option("--peak-memory", *peak, "The most memory that it was seen to use, such as 48Gi")
      ->type_name("SIZE");
  command.add_flag("--force", request->action.force,
                   "Overrule the verdict, the budget and the wait; this is journaled");
  command.add_option("--reason", request->action.reason, "Why, for --force")->type_name("TEXT");
  command.add_flag("--restart", request->restarts, "Make a new run, in place of resuming it")->group("Polyaxon");
  command.add_option("--preset", request->presets, "Apply this preset")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->group("Polyaxon");
  addRunSources(line, command);
}

void addVerify(CommandLine& line) {
  const auto request = std::make_shared<VerifyRequest>();
  CLI::App& command = line.add("verify", "Say whether a follow-up run has recovered",
                               [request](const CommonOptions& common) { return runVerify(common, *request); });
  command.add_option("target", request->target, "The follow-up, as for diagnose")->required()->type_name("");
  command
      .add_option("--after", request->after, "The run that failed, if the follow-up is no copy or later attempt of it")
      ->type_name("RUN");
  command.add_flag("--wait", request->waits, "Until the result is final");
  line.addVerbose(command, "List all nodes and devices");
  addRunSources(line, command);
}

}  // namespace

void addRetryCommands(CommandLine& line) {
  addRetry(line);
  addVerify(line);
}

}  // namespace inquest
