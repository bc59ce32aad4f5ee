#include "cli/flags/command_line.h"

#include <unistd.h>

#include <iostream>

#include "base/text.h"
#include "cli/flags/run_command_line.h"
#include "os/machine.h"
#include "os/terminal.h"
#include "slurm/node_config.h"

namespace inquest {
namespace {

constexpr const char* kFirstExamples = R"(Examples:
  inquest diagnose slurm-4182.out       why did this job fail?
  inquest diagnose slurm/4182           the same, with all that Slurm and the nodes knew
  inquest diagnose job/train -n ml      a Kubernetes workload, with nothing deployed
  inquest run -- python train.py        record it, and say why if it fails or slows down
  inquest serve                         see the runs in a browser; --demo has samples
  inquest check                         is this node fit for work?
  inquest explain xid 79                what does this code mean?)";

/// tools/manual makes the man pages, the completions and the reference from this form.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_type_size() == 0) return {};
    std::string text = option->get_type_name().empty() ? "" : " " + option->get_type_name();
    if (option->get_expected_max() > 1) text += " ...";
    return option->get_required() ? text + " REQUIRED" : text;
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    return option->get_description() + (option->get_envname().empty() ? "" : " [" + option->get_envname() + "]");
  }
};

}  // namespace

CommandLine::CommandLine() {
  app_.formatter(std::make_shared<HelpFormatter>());
  // Otherwise a target that is named like a command, such as a folder "report", would be run as one.
  app_.require_subcommand(0, 1);
  app_.set_help_flag("-h,--help", "Print this help");
  app_.set_version_flag("--version", "inquest " INQUEST_VERSION, "Print the version");
  app_.add_option("--format", format_, "How to print; diagnose also has markdown and html [INQUEST_FORMAT]")
      ->type_name("text|json");
  addRulesAndConfigFlags(app_);
  addClusterFlags(app_, /*takesNamespace=*/true);
}

void CommandLine::addRulesAndConfigFlags(CLI::App& command) {
  const auto addFolders = [this](const std::vector<std::string>& folders) {
    flags_.rules.insert(flags_.rules.end(), folders.begin(), folders.end());
  };
  command
      .add_option_function<std::vector<std::string>>("--rules", addFolders,
                                                     "Add or override rules from a folder [INQUEST_RULES]")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_option("--config", flags_.config, "The settings file [INQUEST_CONFIG]")->type_name("FILE");
}

CLI::App& CommandLine::add(CLI::App& parent, const std::string& name, const std::string& description, Run run) {
  const bool takesMarkdown = name == "diagnose";
  CLI::App& command = *parent.add_subcommand(name, description);
  command.add_option("--format", format_, "How to print the result [INQUEST_FORMAT]")
      ->type_name(takesMarkdown ? "text|json|markdown|html" : "text|json");
  addRulesAndConfigFlags(command);
  command.callback([this, takesMarkdown, run = std::move(run)] {
    chosen_ = [this, takesMarkdown, run] { return commonOptions(takesMarkdown).and_then(run); };
  });
  return command;
}

CLI::App& CommandLine::addBare(const std::string& name, const std::string& description,
                               std::function<Result<Output>(const SettingFlags&)> run) {
  CLI::App& command = *app_.add_subcommand(name, description);
  addRulesAndConfigFlags(command);
  command.callback([this, run = std::move(run)] { chosen_ = [this, run] { return run(flags_); }; });
  return command;
}

void CommandLine::addVerbose(CLI::App& command, const std::string& description) {
  command.add_flag("-v,--verbose", verbose_, description);
}

void CommandLine::addNodeFlags(CLI::App& command) {
  command.add_option("--node", flags_.node, "This node's name, if it is not the host's [INQUEST_NODE]")
      ->type_name("NAME");
  command.add_option("--root", flags_.root, "Read /proc, /sys and /dev under this folder [INQUEST_ROOT]")
      ->type_name("DIR");
  command.add_option("--timeout", timeout_, "How long the driver may take; 10s by default [INQUEST_CHECK_TIMEOUT]")
      ->type_name("TIME");
}

CLI::Option* CommandLine::addSettingFlag(CLI::App& command, const std::string& flag, const std::string& key,
                                         const std::string& type, const std::string& description) {
  return command
      .add_option_function<std::string>(
          flag, [this, key](const std::string& value) { flags_.byKey[key] = value; }, description)
      ->type_name(type);
}

void CommandLine::addClusterFlags(CLI::App& command, bool takesNamespace) {
  const std::string group = &command == &app_ ? "" : "Kubernetes";
  addSettingFlag(command, "--kubeconfig", "kubernetes.kubeconfig", "FILE", "In place of KUBECONFIG and ~/.kube/config")
      ->group(group);
  addSettingFlag(command, "--context", "kubernetes.context", "NAME", "In place of the kubeconfig's current one")
      ->group(group);
  if (takesNamespace)
    addSettingFlag(command, "-n,--namespace", "kubernetes.namespace", "NAME", "In place of the context's")
        ->group(group);
}

void CommandLine::addServerFlag(CLI::App& command, const std::string& description) {
  addSettingFlag(command, "--server", "server.url", "URL", description + " [INQUEST_SERVER_URL]");
}

void CommandLine::addMonitoringFlags(CLI::App& command) {
  addSettingFlag(command, "--prometheus", "prometheus.url", "URL",
                 "Add DCGM's series for the run's devices [INQUEST_PROMETHEUS_URL]");
  addSettingFlag(command, "--loki", "loki.url", "URL",
                 "Add pod and kernel logs that the cluster no longer has [INQUEST_LOKI_URL]");
}

Result<void> CommandLine::settleFlags() {
  if (const std::string_view folders = environmentVariable("INQUEST_RULES"); flags_.rules.empty() && !folders.empty()) {
    for (const std::string_view folder : split(folders, ':')) flags_.rules.emplace_back(folder);
  }
  if (timeout_.empty()) return {};
  return spanOfFlag("--timeout", timeout_).map([&](Duration span) { flags_.timeout = span; });
}

Result<CommonOptions> CommandLine::commonOptions(bool takesMarkdown) const {
  constexpr size_t kNarrowest = 60;
  constexpr size_t kWidest = 160;
  const std::string name = format_.empty() ? std::string(environmentVariable("INQUEST_FORMAT")) : format_;
  const auto format = enumNamed<Format>(name.empty() ? "text" : name);
  if (!format || (format >= Format::kMarkdown && !takesMarkdown && !format_.empty()))
    return failure("unknown format '" + name + "'; use " +
                   (takesMarkdown ? "text, json, markdown or html" : "text or json"));
  TextStyle style{.colour = wantsColour(STDOUT_FILENO), .verbose = verbose_};
  if (const auto width = terminalWidth(STDOUT_FILENO)) style.width = std::clamp(*width, kNarrowest, kWidest);
  return loadSettings(flags_, featuresOfNode).map([&](LoadedSettings loaded) {
    return CommonOptions{*format, style, std::move(loaded)};
  });
}

int CommandLine::run(std::vector<std::string> arguments) {
  try {
    // CLI11 takes them from the back.
    std::ranges::reverse(arguments);
    app_.parse(arguments);
  } catch (const CLI::Success& request) {
    return app_.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + "\nSee `inquest --help`.");
  }
  if (!chosen_) {
    std::cerr << app_.help();
    return kExitBadInput;
  }
  const auto output = settleFlags().and_then(chosen_);
  if (!output) return complain(output.error().message);
  std::cerr << output->complaints;
  return (std::cout << output->text << std::flush) ? output->status : complain("cannot write the result to stdout");
}

int CommandLine::complain(const std::string& message) {
  std::cerr << "inquest: " << printable(message, /*keepLineFeeds=*/true) << '\n';
  return kExitBadInput;
}

int runCommandLine(std::vector<std::string> arguments, bool isPlugin) {
  std::string chosen = arguments.empty() ? "" : arguments.front();
  int status = kExitDone;
  try {
    CommandLine line;
    addDiagnosisCommands(line);
    addRecordingCommands(line);
    addNodeCommands(line);
    addActionCommands(line);
    addRetryCommands(line);
    addFleetCommands(line);
    addServerCommand(line);
    // A command inherits the footer that its parent has when it is added.
    line.app().footer(kFirstExamples);
    const auto isCommand = [&](const std::string& word) {
      return !line.app()
                  .get_subcommands([&](const CLI::App* command) { return command->get_name() == word; })
                  .empty() ||
             isOneOf(word, {"--version", "--help", "-h"});
    };
    // A namespace may be called "agent".
    size_t first = 0;
    while (first < arguments.size() && arguments[first].starts_with('-') && !isCommand(arguments[first])) {
      const bool takesValue = isOneOf(
          arguments[first], {"-n", "--namespace", "--context", "--kubeconfig", "--format", "--config", "--rules"});
      first += takesValue ? 2 : 1;
    }
    if (isPlugin && !arguments.empty() && (first >= arguments.size() || !isCommand(arguments[first]))) {
      arguments.insert(arguments.begin(), "diagnose");
    } else if (first < arguments.size()) {
      chosen = arguments[first];
    }
    status = line.run(std::move(arguments));
  } catch (const std::exception& error) {
    status = CommandLine::complain(std::string("internal error: ") + error.what());
  }
  // Its command may well exit 2 itself.
  if (chosen == "run" && status == kExitBadInput) return kExitRunUsage;
  // Slurm would drain the node and hold the job for a hook's error.
  return chosen == "hook" && status == kExitBadInput ? kExitDone : status;
}

}  // namespace inquest
