#include "base/text.h"
#include "cli/flags/command_line.h"

namespace inquest {
namespace {

CLI::App& addPlanned(CommandLine& line, const std::string& name, const std::string& description,
                     const std::string& targets, const std::shared_ptr<ActionRequest>& request,
                     Result<Output> (*run)(const CommonOptions&, const ActionRequest&)) {
  const auto scheduler = std::make_shared<std::string>();
  CLI::App& command = line.add(name, description, [=](const CommonOptions& common) -> Result<Output> {
    if (!isOneOf(*scheduler, {"", "slurm", "kubernetes"}))
      return failure("--scheduler: unknown scheduler '" + *scheduler + "'; use slurm or kubernetes");
    request->scheduler = enumNamed<Scheduler>(*scheduler);
    return run(common, *request);
  });
  command.footer("Exit status: 0 if planned, done or unneeded; 1 if it failed; 4 if policy refused it.");
  command.add_option("target", request->target, targets)->required()->type_name("");
  command.add_flag("--apply", request->apply, "Carry the plan out");
  command.add_flag("--force", request->force, "Overrule the evidence and the limits; this is journaled");
  command.add_option("--reason", request->reason, "Why, for --force")->type_name("TEXT");
  command.add_option("--scheduler", *scheduler, "Which of them has node/NAME")->type_name("slurm|kubernetes");
  line.addClusterFlags(command, /*takesNamespace=*/true);
  command.add_option("--device", request->device, "Only this device of the node")
      ->type_name("UUID")
      ->group("Kubernetes");
  command.add_option("--probe", request->probe, "Look at the node itself")
      ->type_name("pod|ssm|ssh")
      ->group("Kubernetes");
  line.addSettingFlag(command, "--probe-image", "probe.image", "IMAGE", "For --probe pod; it runs privileged")
      ->group("Kubernetes");
  line.addNodeFlags(command);
  return command;
}

void addFix(CommandLine& line) {
  const auto request = std::make_shared<ActionRequest>();
  CLI::App& command = addPlanned(line, "fix", "Take a faulty device or node out of service",
                                 "node/NAME, slurm/JOBID, run/ID, or KIND/NAME of Kubernetes", request, runFix);
  command.add_flag("--evict", request->evicts, "Evict the pods that hold it, within their disruption budgets")
      ->group("Kubernetes");
  command.add_flag("--repair", request->repairs, "Have it reset, rebooted or replaced, once its GPU work has ended");
  command.add_option("--ticket", request->ticketFolder, "Write a ticket for the vendor, and an anonymized bundle")
      ->type_name("DIR");
  line.addServerFlag(command, "Ask inquest serve about a run first");
}

void addSilence(CommandLine& line) {
  const auto options = std::make_shared<SilenceOptions>();
  CLI::App& command = line.add("silence", "Exempt a node from action for a time",
                               [options](const CommonOptions& common) { return runSilence(common, *options); });
  command.add_option("target", options->target, "node/NAME")->required()->type_name("");
  command.add_option("--check", options->check, "Only this check")->type_name("NAME");
  command.add_option("--for", options->span, "How long, such as 7d; 0 ends a silence")->required()->type_name("TIME");
  command.add_option("--reason", options->reason, "Why, for the journal")->required()->type_name("TEXT");
  line.addClusterFlags(command, /*takesNamespace=*/false);
}

}  // namespace

void addActionCommands(CommandLine& line) {
  addFix(line);
  addPlanned(line, "release", "Put a device or node back, once its check passes", "node/NAME",
             std::make_shared<ActionRequest>(), runRelease);
  addSilence(line);
  CLI::App& status = line.add("status", "Show what is held out, what would have been, and the journal", runStatus);
  line.addVerbose(status, "List the whole journal");
  line.addClusterFlags(status, /*takesNamespace=*/false);
}

}  // namespace inquest
