#include "cli/flags/command_line.h"
#include "cli/fleet_commands.h"
#include "cli/store_commands.h"

namespace inquest {
namespace {

void addPastFlags(CommandLine& line, CLI::App& command, FleetOptions& options, const std::string& usualSince) {
  command.add_option("--since", options.since, "How far back; " + usualSince + " by default, and all of a file")
      ->type_name("TIME");
  CLI::Option* file =
      command.add_option("--attempts", options.attemptsFile, "Read the attempts from JSON Lines, or with - from stdin")
          ->type_name("FILE");
  command.add_option("--source", options.source, "In place of --attempts; by default the first of these that is there")
      ->type_name("server|sacct|local")
      ->excludes(file);
  line.addServerFlag(command, "Ask this server");
  line.addVerbose(command, "Show every row");
}

void addStoreCommands(CommandLine& line) {
  CLI::App& store = *line.app().add_subcommand("store", "Move, back up or restore what the server keeps");
  store.require_subcommand(1);
  const auto options = std::make_shared<StoreOptions>();
  for (const auto& [action, description] :
       {std::pair("move", "Copy the embedded store to PostgreSQL and S3, as the settings name them"),
        std::pair("backup", "Copy the store into a folder, also while it is in use"),
        std::pair("restore", "Copy a backup into an empty store")}) {
    const std::string name = action;
    CLI::App& command = line.add(store, name, description, [name, options](const CommonOptions& common) {
      return runStore(common, name, *options);
    });
    if (name != "move") command.add_option("folder", options->folder, "The backup's folder")->type_name("")->required();
    command.add_option("--cluster", options->cluster, "One of serve.clusters, in place of the main one")
        ->type_name("NAME");
  }
}

}  // namespace

void addFleetCommands(CommandLine& line) {
  const auto options = std::make_shared<FleetOptions>();
  CLI::App& suspects = line.add("suspects", "Find the nodes, devices and drivers that add failures",
                                [options](const CommonOptions& common) { return runSuspects(common, *options); });
  suspects.footer(R"(Examples:
  inquest suspects                      from the server, or else from Slurm's accounting
  inquest suspects --node gpu-004       its recipes here and elsewhere, and by driver
  inquest suspects --attempts jobs.jsonl)");
  addPastFlags(line, suspects, *options, "30d");
  for (const auto& [kind, type] : {std::pair("recipe", "HASH"), std::pair("node", "NAME"), std::pair("device", "UUID"),
                                   std::pair("driver", "VERSION")}) {
    const std::string facet = kind;
    suspects
        .add_option_function<std::string>(
            "--" + facet, [options, facet](const std::string& name) { options->named[facet] = name; },
            "Give this " + facet + "'s counts instead")
        ->type_name(type);
  }
  CLI::App& report = line.add("report", "Show the fleet: health, lost and idle GPU hours, what is held out, suspects",
                              [options](const CommonOptions& common) { return runReport(common, *options); });
  addPastFlags(line, report, *options, "7d");
  line.addClusterFlags(report, /*takesNamespace=*/false);
  addStoreCommands(line);
}

}  // namespace inquest
