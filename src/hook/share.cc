#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "health/job_share.h"
#include "hook/hook_run.h"
#include "investigate/investigate.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "slurm/output_files.h"
#include "store/history.h"
#include "store/job_spool.h"
#include "store/outbox.h"
#include "store/state_json.h"

namespace inquest {
namespace {

constexpr std::chrono::minutes kSpoolPatience(2);

/// Root touches nothing that a user controls, so all of this runs in a child that has become the job's owner.
Result<std::string> asOwner(const HookRun& run, const Json& job,
                            const std::function<Result<std::string>(const JobSpool&)>& work) {
  const auto uid = static_cast<uid_t>(integerAt(job, "uid").value_or(-1));
  const auto gid = static_cast<gid_t>(integerAt(job, "gid").value_or(-1));
  const auto body = [&] {
    const auto done = prepareSpool(run.settings.spoolDir, std::to_string(uid), uid)
                          .and_then([&] { return becomeUser(uid, gid, textAt(job, "user")); })
                          .and_then([&] { return work(JobSpool(run.settings.spoolDir, uid)); });
    return done ? "+" + *done : "-" + done.error().message;
  };
  const Finished child = Child::call(body, {.timeout = kSpoolPatience}).finish();
  if (child.ok() && child.out.starts_with('+')) return child.out.substr(1);
  const std::string problem =
      fmt::format("job {}: {}", textAt(job, "id"), child.ok() ? child.out.substr(1) : child.problem());
  logHook(run.store, problem);
  return failure(problem);
}

ShareKey shareKeyOf(const Json& job, const std::string& node) {
  return {textAt(job, "cluster"), textAt(job, "id"), node, instantAt(job, "first_seen").value_or(Instant())};
}

void deliverShares(const HookRun& run) {
  const auto lock = lockFile(run.store.pathOf("outbox.lock"), std::chrono::seconds(10));
  if (!lock) return;
  const Instant oldest = currentTime() - run.settings.hook.keep;
  const auto deliver = [&](const NodeFiles& share) {
    const Json job = valueAt(snapshotIn(share), "job");
    const auto add = [&](const JobSpool& spool) {
      spool.prune(oldest);
      return spool.add(shareKeyOf(job, share.node), share.files).map([] { return std::string(); });
    };
    return asOwner(run, job, add).has_value();
  };
  JobRecords(run.store).deliverAll(deliver, oldest);
}

void postShare(const HookRun& run, const EndedJob& job, const NodeFiles& look, const std::vector<Episode>& episodes,
               bool isWhole) {
  const NodeFiles share = shareOf(look, kernelFaultsOf(run.checker.grade(look)), job.facts, episodes);
  auto posted = JobRecords(run.store).post(job.id, share);
  // The agent takes it to the server, so that no hook waits for the network.
  if (posted && isWhole && !run.settings.server.url.empty())
    posted = Outbox(run.store).addReport(
        {{"time", formatRfc3339(look.time)}, {"job", job.id}, {"look", nodeFilesAsJson(share)}});
  if (!posted) logHook(run.store, posted.error().message);
}

void saveOutput(const HookRun& run, const EndedJob& job, const JobAttempt& attempt, bool mayBeTruncated) {
  const auto save = [&](const JobSpool& spool) -> Result<std::string> {
    const ShareKey key = shareKeyOf(job.facts, run.settings.node);
    auto saved = spool.add(key, {{std::string(kSavedJobRecord), attempt.record}});
    for (const std::string& path : mayBeTruncated ? outputInRecord(attempt).paths : std::vector<std::string>()) {
      if (auto copied = spool.addOutput(key, path); !copied) saved = copied;
    }
    return saved.map([] { return std::string(); });
  };
  static_cast<void>(asOwner(run, job.facts, save));
}

void setAdminComment(const HookRun& run, const EndedJob& job) {
  // For the other nodes' shares, and for the accounting.
  std::this_thread::sleep_for(std::chrono::seconds(5));
  const auto judge = [&](const JobSpool&) {
    ReadProgress progress;
    return investigate({.targets = {"slurm/" + job.id}, .settings = run.settings}, progress)
        .map([](const Investigation& found) { return std::string(nameOf(found.reports.front().verdict.cause)); });
  };
  // Only a cause's name comes back from the owner's process.
  const auto cause = enumNamed<Cause>(asOwner(run, job.facts, judge).value_or(""));
  const auto comments = run.slurm.run({"sacct", "--allocations", "--duplicates", "--noheader", "--parsable2",
                                       "--format=AdminComment", "--jobs=" + job.id});
  const std::string live = scontrolValue(run.slurm.run({"scontrol", "show", "job", job.id}).value_or(""),
                                         "AdminComment", /*isWholeLine=*/true);
  if (!cause || *cause == Cause::kHealthy || !comments) return;
  const std::string all = *comments + live;
  if (std::ranges::any_of(split(all, '\n'), [](std::string_view text) {
        return !trim(text).empty() && !text.starts_with(kReasonPrefix);
      }))
    return;
  const std::string setting =
      fmt::format("AdminComment={}{}/{}", kReasonPrefix, nameOf(domainOf(*cause)), nameOf(*cause));
  // The controller takes it only while the job waits or runs.
  if (run.slurm.run({"scontrol", "update", "jobid=" + job.id, setting})) return;
  if (const auto set =
          run.slurm.run({"sacctmgr", "--immediate", "modify", "job", "where", "jobid=" + job.id, "set", setting});
      !set)
    logHook(run.store, set.error().message);
}

void finishShare(const HookRun& run, EndedJob job, const NodeFiles& look, bool isWorthSharing) {
  bool failed = job.exitedWithError;
  if (const auto record =
          job.isBatchHost ? slurmFor(run.settings).run({"scontrol", "-a", "show", "job", job.id}) : failure("");
      record) {
    JobAttempt attempt = attemptWithRawId(*record, job.id);
    // The record may already be of the next attempt.
    const bool wasRequeued = attempt.restarts > 0;
    // The epilog sees status 0 after a time limit, a preemption and a node's failure.
    failed = failed || wasRequeued || !isOneOf(attempt.state, {"COMPLETED", "COMPLETING"}) ||
             scontrolValue(attempt.record, "Reason") != "None";
    if (job.facts["start"].is_null() && !wasRequeued) job.facts["start"] = orNull(attempt.start);
    attempt.start = instantAt(job.facts, "start");
    if (failed || isWorthSharing) saveOutput(run, job, attempt, failed);
  }
  const auto start = instantAt(job.facts, "start");
  if (failed || isWorthSharing)
    postShare(run, job, look,
              start ? HistoryFile(run.store, run.settings.agent).read(*start).episodes : std::vector<Episode>(),
              /*isWhole=*/true);
  deliverShares(run);
  if (failed && job.isBatchHost && run.settings.hook.adminComment) setAdminComment(run, job);
}

}  // namespace

void shareEvidence(const HookRun& run, const EndedJob& job, const NodeFiles& look, const NodeHealth& health) {
  // Only the batch host can learn that a job with status 0 failed, so any job with GPUs gets its few kB.
  const bool isWorthSharing = job.exitedWithError || health.hasFault() || !itemsAt(job.facts.at("gpus"), "").empty();
  if (job.exitedWithError) postShare(run, job, look, {}, /*isWhole=*/false);
  if (isWorthSharing || job.isBatchHost)
    runDetached([&] { finishShare(run, job, look, isWorthSharing); }, 5 * kSpoolPatience);
}

void publishInBackground(const HookRun& run) {
  const auto publish = [&] {
    if (const auto published = run.store.publish(); !published) {
      logHook(run.store, published.error().message);
      return;
    }
    deliverShares(run);
  };
  runDetached(publish, 5 * kSpoolPatience);
}

}  // namespace inquest
