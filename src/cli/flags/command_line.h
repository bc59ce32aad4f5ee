#pragma once

#include <functional>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"

namespace inquest {

/// The flags that all commands have, and the running of the one that was chosen.
class CommandLine {
 public:
  using Run = std::function<Result<Output>(const CommonOptions&)>;

  CommandLine();

  CLI::App& app() { return app_; }
  /// Adds a command with --format, --rules and --config.
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description, Run run);
  CLI::App& add(const std::string& name, const std::string& description, Run run) {
    return add(app_, name, description, std::move(run));
  }
  /// For a command that loads the settings itself.
  CLI::App& addBare(const std::string& name, const std::string& description,
                    std::function<Result<Output>(const SettingFlags&)> run);
  void addVerbose(CLI::App& command, const std::string& description);
  /// --node, --root and --timeout.
  void addNodeFlags(CLI::App& command);
  /// A flag that stands for a setting.
  CLI::Option* addSettingFlag(CLI::App& command, const std::string& flag, const std::string& key,
                              const std::string& type, const std::string& description);
  /// --kubeconfig, --context and perhaps --namespace.
  void addClusterFlags(CLI::App& command, bool takesNamespace);
  void addServerFlag(CLI::App& command, const std::string& description);
  /// --prometheus and --loki.
  void addMonitoringFlags(CLI::App& command);
  SettingFlags& settingFlags() { return flags_; }

  int run(std::vector<std::string> arguments);
  static int complain(const std::string& message);

 private:
  void addRulesAndConfigFlags(CLI::App& command);
  Result<void> settleFlags();
  Result<CommonOptions> commonOptions(bool takesMarkdown) const;

  CLI::App app_{"inquest says why a GPU training run failed, and whether a node is fit for the next.", "inquest"};
  SettingFlags flags_;
  std::string format_;
  std::string timeout_;
  bool verbose_ = false;
  std::function<Result<Output>()> chosen_;
};

/// "a|b|c". The shells' completions offer the words of a type name in this form.
template <typename Enum>
std::string choicesOf() {
  return fmt::to_string(fmt::join(namesOf(Enum()), "|"));
}

void addDiagnosisCommands(CommandLine& line);
void addRecordingCommands(CommandLine& line);
void addNodeCommands(CommandLine& line);
void addActionCommands(CommandLine& line);
void addRetryCommands(CommandLine& line);
void addFleetCommands(CommandLine& line);
void addServerCommand(CommandLine& line);

}  // namespace inquest
