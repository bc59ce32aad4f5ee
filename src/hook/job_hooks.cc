#include "base/text.h"
#include "health/gres_gpus.h"
#include "hook/hook_run.h"
#include "node/system_tree.h"
#include "os/machine.h"
#include "readers/slurm/host_list.h"
#include "readers/snapshot/snapshot.h"

namespace inquest {
namespace {

std::optional<int64_t> numberInVariable(const char* name) { return parseInteger(environmentVariable(name)); }

std::optional<std::string> idOfHooksJob(const HookRun& run) {
  if (const auto job = numberInVariable("SLURM_JOB_ID"); job && numberInVariable("SLURM_JOB_UID"))
    return std::to_string(*job);
  logHook(run.store, "SLURM_JOB_ID and SLURM_JOB_UID are not set");
  return std::nullopt;
}

std::string_view nodesOfHooksJob() {
  const std::string_view nodes = environmentVariable("SLURM_JOB_NODELIST");
  return nodes.empty() ? environmentVariable("SLURM_NODELIST") : nodes;
}

JsonArray gpusOfHooksJob(const Json& snapshot, const HookRun& run) {
  const std::string_view positions = environmentVariable("SLURM_JOB_GPUS");
  return positions.empty() ? gpusOfJobByFiles(environmentVariable("GPU_DEVICE_ORDINAL"), snapshot)
                           : gpusOfJob(positions, snapshot, run.checker.slurmConfig());
}

JsonObject factsOfHooksJob(const HookRun& run, const std::string& id, const NodeFiles& look, bool isProlog) {
  const Json snapshot = snapshotIn(look);
  // Slurm gives the start from 23.02. A node's prolog can come long after it, with the first step there.
  auto start = slurmInstant(environmentVariable("SLURM_JOB_START_TIME"));
  if (isProlog && !start) start = look.time;
  return {{"schema", "inquest.job/v1"},
          {"id", id},
          {"cluster", environmentVariable("SLURM_CLUSTER_NAME")},
          {"user", environmentVariable("SLURM_JOB_USER")},
          {"uid", orNull(numberInVariable("SLURM_JOB_UID"))},
          {"gid", orNull(numberInVariable("SLURM_JOB_GID"))},
          {"nodes", nodesOfHooksJob()},
          {"boot", SystemTree(run.settings.root).bootId()},
          {"start", orNull(start)},
          {"first_seen", formatRfc3339(look.time)},
          {"gpus", gpusOfHooksJob(snapshot, run)}};
}

bool hooksJobFailed() {
  return numberInVariable("SLURM_JOB_EXIT_CODE").value_or(0) != 0 ||
         numberInVariable("SLURM_JOB_DERIVED_EC").value_or(0) != 0 ||
         !isOneOf(environmentVariable("SLURM_JOB_EXIT_CODE2"), {"", "0:0"});
}

/// Slurm gives the job's GPUs to no other until its epilog ends, unless they are shared.
Result<std::vector<Device>> gpusLeftBy(const Json& snapshot, const HookRun& run) {
  std::vector<Device> gpus;
  for (const Json& gpu : gpusOfHooksJob(snapshot, run)) gpus.push_back(deviceOfSnapshot(gpu));
  for (const Json& other : JobRecords(run.store).running()) {
    for (const Json& gpu : itemsAt(other, "gpus"))
      std::erase_if(gpus, [&](const Device& device) {
        return device.pci == textAt(gpu, "pci") && textAt(other, "boot") == textAt(snapshot, "boot");
      });
  }
  return gpus;
}

bool respondToJobsLook(const NodeFiles& look, const NodeHealth& health, const HookRun& run) {
  // A job's start and end wait for no lock on a node that is well.
  if (!health.hasFault()) return false;
  // `inquest fix` should not have to wait for the next health check.
  static_cast<void>(run.store.keep(kLatestLook, look));
  const bool isHeld = respondTo(health, run, /*isWholeCheck=*/false);
  publishInBackground(run);
  return isHeld;
}

}  // namespace

bool epilogRunsDeepCheck(const HookSettings& policy) {
  return !(environmentVariable("SLURM_JOB_GPUS").empty() && environmentVariable("GPU_DEVICE_ORDINAL").empty()) &&
         (policy.deepCheck == DeepPolicy::kAlways || (policy.deepCheck == DeepPolicy::kFailed && hooksJobFailed()));
}

void runProlog(const HookRun& run) {
  const auto id = idOfHooksJob(run);
  if (!id) return;
  const NodeFiles look = run.checker.collect({.isQuick = true});
  if (const auto saved = JobRecords(run.store).start(*id, factsOfHooksJob(run, *id, look, /*isProlog=*/true)); !saved)
    logHook(run.store, saved.error().message);
  respondToJobsLook(look, run.checker.grade(look), run);
}

bool runEpilog(const HookRun& run) {
  const auto id = idOfHooksJob(run);
  if (!id) return false;
  const Json record = JobRecords(run.store).end(*id);
  CheckRequest request{.isQuick = true};
  if (epilogRunsDeepCheck(run.settings.hook))
    request.freeGpus = [&](const Json& snapshot) { return gpusLeftBy(snapshot, run); };
  const NodeFiles look = run.checker.collect(request);
  const NodeHealth health = run.checker.grade(look);
  for (const CheckResult& result : health.results) {
    if (result.check != "deep" || result.grade == Grade::kPass) continue;
    logHook(run.store, "deep check: " + result.summary);
    if (result.grade == Grade::kFault) static_cast<void>(run.store.keep(kFailedDeepLook, look));
  }
  // The prolog saw the GPUs before any could be lost.
  EndedJob job{*id, record.is_object() ? record.as_object() : factsOfHooksJob(run, *id, look, /*isProlog=*/false)};
  job.facts["end"] = formatRfc3339(look.time);
  job.isBatchHost = expandHostList(nodesOfHooksJob()).value_or(std::vector{health.node}).front() == health.node;
  job.exitedWithError = hooksJobFailed();
  shareEvidence(run, job, look, health);
  const bool isHeld = respondToJobsLook(look, health, run);
  // Slurm drains a node whose epilog fails, so this must not get round the mode, the cap or an admin's reason.
  return isHeld && run.settings.hook.failEpilog;
}

}  // namespace inquest
