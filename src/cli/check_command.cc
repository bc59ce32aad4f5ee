#include <fmt/format.h>

#include "cli/command.h"
#include "health/gres_gpus.h"
#include "health/job_share.h"
#include "health/node_checker.h"
#include "investigate/site_rules.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "report/health_report.h"
#include "store/state_json.h"

namespace inquest {
namespace {

/// What `diagnose --probe srun` runs inside a job.
Output lookForJob(const NodeChecker& checker) {
  const NodeFiles look = checker.collect({.isQuick = true});
  const auto start = slurmInstant(environmentVariable("SLURM_JOB_START_TIME"));
  const JsonObject job{
      {"id", environmentVariable("SLURM_JOB_ID")},
      {"nodes", environmentVariable("SLURM_JOB_NODELIST")},
      {"start", orNull(start)},
      {"gpus", gpusOfJob(environmentVariable("SLURM_STEP_GPUS"), snapshotIn(look), checker.slurmConfig())}};
  return {formatJsonLine(nodeFilesAsJson(shareOf(look, kernelFaultsOf(checker.grade(look)), job)))};
}

}  // namespace

Result<Output> runCheck(const CommonOptions& common, const CheckOptions& options) {
  const Settings& settings = common.settings();
  if (!settings.root.empty() && namesIn(settings.root).empty())
    return failure(fmt::format("--root: {} is not a folder with anything in it", settings.root));
  auto rules = loadSiteRules(settings.rules);
  if (!rules) return tl::unexpected(rules.error());
  const NodeChecker checker(settings, std::move(*rules));
  if (options.forJob) return lookForJob(checker);
  CheckRequest request;
  if (options.deep)
    request.freeGpus = [&](const Json& snapshot) {
      return unallocatedGpus(snapshot, checker.slurmConfig(), slurmFor(settings));
    };
  const NodeFiles look = checker.collect(request);
  const NodeHealth health = checker.grade(look);
  if (passedDeepCheck(look, health)) NodeStore(settings, settings.node).forget(kFailedDeepLook);
  int status = health.gpusUnread ? kExitCouldNotLook : kExitDone;
  if (health.hasFault()) status = kExitFault;
  if (!options.printBaseline)
    return Output{common.wantsJson() ? formatJson(healthAsJson(health)) : healthAsText(health, common.style), status};
  if (status != kExitDone)
    return Output{{}, status, "inquest: only a healthy node gives a baseline\n" + healthAsText(health, {})};
  return Output{common.wantsJson() ? formatJson(baselineAsJson(snapshotIn(look))) : baselineAsYaml(snapshotIn(look))};
}

}  // namespace inquest
