#include <fmt/format.h>

#include "cli/flags/command_line.h"
#include "os/stop_signal.h"
#include "record/recorder.h"
#include "record/wrapper/wrapper.h"

namespace inquest {
namespace {

struct RunFlags {
  Launch launch;
  std::vector<std::string> params;
  std::string onStall = "report";
};

Result<Output> wrapCommand(RunFlags flags, const SettingFlags& settings) {
  Launch& launch = flags.launch;
  launch.flags = settings;
  if (launch.command.empty()) return failure("name the command after --, as in: inquest run -- python train.py");
  for (const std::string& param : flags.params) {
    const size_t sign = param.find('=');
    if (sign == 0 || sign == std::string::npos) return failure(fmt::format("--param: '{}' is not KEY=VALUE", param));
    launch.params[param.substr(0, sign)] = param.substr(sign + 1);
  }
  const auto onStall = enumNamed<OnStall>(flags.onStall);
  if (!onStall)
    return failure(fmt::format("--on-stall: unknown choice '{}'; use {}", flags.onStall, allNames<OnStall>()));
  launch.onStall = *onStall;
  for (const auto& [flag, key] :
       {std::pair("--stall-after", "stall_after"), std::pair("--interval", "record.interval")}) {
    const auto span = settings.byKey.contains(key) ? spanOfFlag(flag, settings.byKey.at(key)) : Duration();
    if (!span) return tl::unexpected(span.error());
  }
  runWrapped(std::move(launch));
}

void addNamingFlags(CommandLine& line, CLI::App& command, Launch& launch) {
  command.add_option("--project", launch.project, "Groups runs in lists")
      ->type_name("NAME")
      ->envname("INQUEST_PROJECT");
  command.add_option("--name", launch.name, "What to call this run")->type_name("NAME");
  command.add_flag_callback(
      "--no-resources", [&line] { line.settingFlags().byKey["record.resources"] = "false"; },
      "Sample nothing [INQUEST_RECORD_RESOURCES=false]");
}

void addRun(CommandLine& line) {
  const auto flags = std::make_shared<RunFlags>();
  CLI::App& command = line.addBare("run", "Run a command, record its resources and output, and diagnose it if it fails",
                                   [flags](const SettingFlags& settings) { return wrapCommand(*flags, settings); });
  command.footer(R"(Examples:
  inquest run -- python train.py
  inquest run --project llm --name lr-3e-4 --param batch_size=64 -- torchrun --nproc-per-node 8 train.py
  srun inquest run --on-stall kill -- python train.py

Exit status: the command's own, or its signal; 126 and 127 as in a shell; 125 for bad usage.)");
  command.positionals_at_end();
  command.add_option("command", flags->launch.command, "The command and its arguments, after --")->type_name("");
  addNamingFlags(line, command, flags->launch);
  command.add_option("--param", flags->params, "A parameter, for comparing runs")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--on-stall", flags->onStall, "Say so (the default), dump its stacks, or dump and kill it")
      ->type_name(choicesOf<OnStall>())
      ->envname("INQUEST_ON_STALL");
  line.addSettingFlag(command, "--stall-after", "stall_after", "TIME",
                      "The least silence that is a stall; 10m by default [INQUEST_STALL_AFTER]");
  line.addSettingFlag(command, "--interval", "record.interval", "TIME",
                      "Between samples; 5s by default [INQUEST_RECORD_INTERVAL]");
  command.add_flag("-q,--quiet", flags->launch.isQuiet, "Print no diagnosis, and not the run's id");
  line.addServerFlag(command, "Also send the recording to inquest serve");
  line.addNodeFlags(command);
}

/// What the wrapper and the Python client start.
void addRecord(CommandLine& line) {
  const auto options = std::make_shared<RecorderOptions>();
  CLI::App& command = line.addBare("record", "Record one part of a run", [options](const SettingFlags& settings) {
    options->launch.flags = settings;
    return runRecorder(*options).map([] { return Output(); });
  });
  command.group("");
  command.add_option("--pid", options->owner)->required()->check(CLI::PositiveNumber);
  command.add_option("--socket", options->socketName)->required();
  command.add_flag("--wrapped", options->isWrapped);
  addNamingFlags(line, command, options->launch);
}

void addRuns(CommandLine& line) {
  const auto options = std::make_shared<RunsOptions>();
  CLI::App& command =
      line.add("runs", "List recorded runs and your Slurm jobs, or a server's runs, with their verdicts",
               [options](const CommonOptions& common) { return runRuns(common, *options); });
  RunQuery& query = options->query;
  command.add_option("--since", options->since, "A time, or how far back; 7d by default")->type_name("TIME");
  command.add_option("--until", options->until, "Only those that had started by then")->type_name("TIME");
  command.add_option("--limit", options->limit, "At most this many; 20 by default")->type_name("N");
  command.add_option("--project", query.project, "Only this project's")->type_name("NAME");
  command.add_option("--state", query.state, "Only those in this state")->type_name(choicesOf<RunState>());
  command.add_option("--cause", query.cause, "A cause such as gpu_oom, or a domain such as hardware")
      ->type_name("CAUSE");
  command.add_option("--user", query.user, "Another user's, where Slurm or the server shows them")->type_name("NAME");
  command.add_option("--node", query.node, "Those that ran there")->type_name("NAME");
  command.add_option("--device", query.device, "Those that held this GPU")->type_name("UUID");
  command.add_option("--recipe", query.recipe, "Those with the same image, command and parameters")->type_name("HASH");
  line.addServerFlag(command, "List what inquest serve has recorded");
  line.addClusterFlags(command, /*takesNamespace=*/true);
}

void addCompare(CommandLine& line) {
  const auto runs = std::make_shared<std::array<std::string, 2>>();
  CLI::App& command =
      line.add("compare", "Say whether two runs are comparable, and which was faster",
               [runs](const CommonOptions& common) { return runCompare(common, runs->front(), runs->back()); });
  command.footer("Examples:\n  inquest compare baseline lr-3e-4\n  inquest compare run/3f9c2d1a77e0 slurm/4182");
  command.add_option("a", runs->front(), "A run's id or name, a bundle, or any target of diagnose")
      ->required()
      ->type_name("");
  command.add_option("b", runs->back(), "The run to set beside it")->required()->type_name("");
  line.addServerFlag(command, "Ask inquest serve first");
  line.addMonitoringFlags(command);
  line.addClusterFlags(command, /*takesNamespace=*/true);
}

}  // namespace

void addRecordingCommands(CommandLine& line) {
  addRun(line);
  addRecord(line);
  addRuns(line);
  addCompare(line);
}

}  // namespace inquest
