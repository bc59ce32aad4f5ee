#include "cli/flags/command_line.h"

namespace inquest {
namespace {

constexpr const char* kDiagnoseExamples = R"(Examples:
  inquest diagnose slurm-4182.out
  inquest diagnose                                     your latest failed Slurm job
  inquest diagnose slurm/4182                          also slurm/4182_3, slurm/last and slurm/NAME
  inquest diagnose job/train -n ml                     also pod/NAME, pytorchjob/NAME and any kind that owns pods
  inquest diagnose job/train --watch                   follow it to its end, and save the evidence
  inquest diagnose run/ID                              a recorded run; also run/last, and with --server
  inquest diagnose run/last --format html > run.html   its page, as one file
  inquest diagnose polyaxon/OWNER/PROJECT/UUID --attach
  inquest diagnose node/gpu-004 --probe pod
  inquest diagnose logs/ dmesg-gpu-004.txt             a folder of logs by rank, and a kernel log
  kubectl logs job/train --prefix | inquest diagnose -
  inquest diagnose sweep.tar.gz                        a table of many runs; --run ID opens one
  inquest diagnose --format markdown --verbose train.log > ticket.md
  inquest diagnose pod.yaml claim.yaml slices.yaml trainer.log journal.txt
  inquest diagnose incident/ --bundle case.tar.gz --anonymize
  inquest diagnose --fail-on hardware train.log || echo "resubmit elsewhere"

Exit status: 0 whatever the verdict, 1 if it is in --fail-on, 2 for bad usage or unusable input.)";

void addDiagnose(CommandLine& line) {
  const auto options = std::make_shared<DiagnoseOptions>();
  CLI::App& command = line.add("diagnose", "Say why a run failed, from its logs and what the cluster knew",
                               [options](const CommonOptions& common) { return runDiagnose(common, *options); });
  command.footer(kDiagnoseExamples);
  command
      .add_option("targets", options->targets,
                  "Files, folders, archives, - for standard input, KIND/NAME, slurm/JOBID or run/ID")
      ->type_name("");
  line.addVerbose(command, "Add the first cause's traceback, and shorten nothing");
  command.add_option("--run", options->run, "Of several runs, report on this one")->type_name("ID");
  command.add_option("--timezone", options->timeZone, "The zone of times that name none: Europe/Paris, +02:00")
      ->type_name("ZONE")
      ->envname("INQUEST_TIMEZONE");
  command.add_option("--fail-on", options->failOn, "Exit 1 on a verdict in these domains, parted by commas")
      ->type_name(choicesOf<Domain>())
      ->delimiter(',')
      ->allow_extra_args(false)
      ->envname("INQUEST_FAIL_ON");
  command.add_option("--bundle", options->bundle, "Save the evidence and the report as a .tar.gz")->type_name("FILE");
  command.add_flag("--attach", options->attach, "Add the redacted bundle and the verdict to the run in Polyaxon");
  command.add_flag("--anonymize", options->anonymize, "Also replace the names of users, hosts and folders");
  command.add_flag("--no-redact", options->noRedact, "Leave secrets in the report and the bundle");
  command.add_option("--model-revision", options->modelRevision, "Record which model was running")
      ->type_name("TEXT")
      ->envname("INQUEST_MODEL_REVISION");
  command.add_option("--log", options->logs, "A Slurm job's output, where it cannot be found")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command
      .add_option("--attempt", options->attempt,
                  "Of a requeued job or a restarted run, report on this attempt; the first is 0")
      ->type_name("N");
  command.add_option("--probe", options->probe, "Look at the nodes themselves; srun is for a running Slurm job")
      ->type_name("pod|ssm|ssh|srun");
  command.add_flag("--watch", options->watch, "Keep looking, say what changes, and end with the verdict and a bundle");
  command.add_option("--interval", options->interval, "How often --watch looks; 10s by default")->type_name("TIME");
  command.add_option("--scheduler", options->scheduler, "Which of them has node/NAME")->type_name("slurm|kubernetes");
  line.addServerFlag(command, "Ask inquest serve first");
  line.addMonitoringFlags(command);
  line.addClusterFlags(command, /*takesNamespace=*/true);
  command.add_option("-l,--selector", options->selector, "Take the pods with these labels as one run")
      ->type_name("SELECTOR")
      ->group("Kubernetes");
  line.addSettingFlag(command, "--probe-image", "probe.image", "IMAGE", "For --probe pod; it runs privileged")
      ->group("Kubernetes");
  line.addNodeFlags(command);
}

void addExplain(CommandLine& line) {
  const auto words = std::make_shared<std::vector<std::string>>();
  CLI::App& command = line.add("explain", "Explain an Xid, an SXid, a cause or a rule",
                               [words](const CommonOptions& common) { return runExplain(common, *words); });
  command.footer(
      "Examples:\n  inquest explain xid 79\n  inquest explain sxid 20034\n  inquest explain gpu_oom\n  inquest explain "
      "cuda.ecc");
  command.add_option("what", *words, "A code, a cause or a rule's id")->required()->type_name("");
}

void addRules(CommandLine& line) {
  CLI::App& rules = *line.app().add_subcommand("rules", "List or validate rules");
  rules.require_subcommand(1);
  line.add(rules, "list", "Show each rule's id, role, cause and title", runRulesList);
  const auto folder = std::make_shared<std::string>();
  line.add(rules, "check", "Validate a folder of rules, and run their samples",
           [folder](const CommonOptions& common) { return runRulesCheck(common, *folder); })
      .add_option("folder", *folder, "A folder of YAML files, or one file")
      ->required()
      ->type_name("");
  rules.footer("Examples:\n  inquest rules list --rules my-rules/\n  inquest rules check my-rules/");
}

}  // namespace

void addDiagnosisCommands(CommandLine& line) {
  addDiagnose(line);
  addExplain(line);
  addRules(line);
}

}  // namespace inquest
