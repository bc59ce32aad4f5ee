#include "agent/agent.h"
#include "cli/flags/command_line.h"
#include "hook/hook.h"
#include "slurm/node_config.h"

namespace inquest {
namespace {

void addCheck(CommandLine& line) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = line.add("check", "Say whether this node is fit for work",
                               [options](const CommonOptions& common) { return runCheck(common, *options); });
  command.footer("Exit status: 0 if it passes, perhaps with warnings; 1 for a fault; 3 if its GPUs could not be read.");
  command.add_flag("--deep", options->deep, "Also run the vendor's diagnostic, on the GPUs that no job holds");
  command.add_flag("--print-baseline", options->printBaseline, "Print the settings that expect what this node has");
  command.add_flag("--for-job", options->forJob)->group("");
  line.addNodeFlags(command);
}

void addHook(CommandLine& line) {
  const auto nhc = std::make_shared<std::optional<int>>();
  const auto run = [nhc](const SettingFlags& flags) {
    HookOutcome outcome =
        runHook(flags, *nhc ? std::optional<Duration>(std::chrono::seconds(std::max(**nhc, 1))) : std::nullopt);
    return Output{std::move(outcome.out), outcome.status, std::move(outcome.log)};
  };
  CLI::App& command = line.addBare("hook", "Be Slurm's HealthCheckProgram, Prolog or Epilog", run);
  command.footer(
      "slurm.conf can name the program alone, with no arguments. It exits 0 whatever happens, but for "
      "hook.fail_epilog.");
  command.add_option("--nhc", *nhc, "For NHC: drain nothing, and print the reason to drain within this time")
      ->type_name("SECONDS");
  line.addNodeFlags(command);
}

void addAgent(CommandLine& line) {
  const auto run = [](const SettingFlags& flags) {
    return loadSettings(flags, featuresOfNode).and_then([](const LoadedSettings& loaded) {
      return runAgent(loaded.settings).map([] { return Output(); });
    });
  };
  CLI::App& command = line.addBare("agent", "Follow this node's health, keep its history and serve metrics", run);
  line.addSettingFlag(command, "--listen", "agent.listen", "ADDRESS",
                      "Where to serve /metrics, or off; 127.0.0.1:9877 by default [INQUEST_AGENT_LISTEN]");
  command.add_flag_callback(
      "--kubernetes", [&line] { line.settingFlags().byKey["agent.kubernetes"] = "true"; },
      "Follow the pods' devices and logs, and set the node's condition [INQUEST_AGENT_KUBERNETES]");
  line.addServerFlag(command, "Send faults, allocations and logs to inquest serve");
  line.addClusterFlags(command, /*takesNamespace=*/false);
  line.addNodeFlags(command);
}

void addHistory(CommandLine& line) {
  const auto at = std::make_shared<std::string>();
  CLI::App& command = line.add("history", "Show what the agent knew of this node at a time",
                               [at](const CommonOptions& common) { return runHistory(common, *at); });
  command.add_option("--at", *at, "03:02, 2026-03-14T03:02:00Z, or 2h for so long ago; now by default")
      ->type_name("TIME");
  command.add_option("--node", line.settingFlags().node, "This node's name, if it is not the host's [INQUEST_NODE]")
      ->type_name("NAME");
  line.addVerbose(command, "List every episode of the day before");
}

void addConfig(CommandLine& line) {
  CLI::App& config = *line.app().add_subcommand("config", "Validate the settings");
  config.require_subcommand(1);
  CLI::App& command = line.add(config, "check", "Validate the settings, and say which apply to a node", runConfigCheck);
  command.add_option("file", line.settingFlags().config, "The file, if not the usual one")->type_name("");
  command.add_option("--node", line.settingFlags().node, "The node to resolve them for")->type_name("NAME");
}

}  // namespace

void addNodeCommands(CommandLine& line) {
  addCheck(line);
  addHook(line);
  addAgent(line);
  addHistory(line);
  addConfig(line);
}

}  // namespace inquest
