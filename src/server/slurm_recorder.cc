#include "server/slurm_recorder.h"

#include <pwd.h>

#include <cstdlib>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "investigate/monitoring.h"
#include "investigate/recording/run_history.h"
#include "investigate/rendering.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "server/fleet/past_attempts.h"
#include "server/node_reports.h"
#include "server/recorded_parts.h"
#include "server/revision.h"
#include "server/run_judge.h"
#include "slurm/jobs.h"

namespace inquest {
namespace {

RunState stateOfJob(const JobAttempt& attempt) {
  if (attempt.isLive()) return attempt.start ? RunState::kRunning : RunState::kPending;
  if (attempt.state.starts_with("CANCELLED")) return RunState::kCancelled;
  return attempt.failed() ? RunState::kFailed : RunState::kSucceeded;
}

/// The same for a job that is submitted again, also with other nodes to avoid.
std::string workOfJob(const JobAttempt& job) {
  std::string work = job.workDir;
  for (const std::string_view word : split(job.submitLine, ' '))
    work.append(word.starts_with("--exclude=") ? "" : word);
  return sha256Of(work);
}

void recordJob(Site& site, const JobAttempts& job, Instant now) {
  const JobAttempt& last = job.back();
  const auto failed = std::ranges::find_if(job.rbegin(), job.rend(),
                                           [](const JobAttempt& attempt) { return attempt.end && attempt.failed(); });
  const JobAttempt& judged = failed == job.rend() ? last : *failed;
  const Json facts = JsonObject{{"raw_id", last.rawId},
                                {"uid", last.uid},
                                {"state", nameOf(stateOfJob(last))},
                                {"restarts", last.restarts},
                                {"has_failed", failed != job.rend()},
                                {"nodes", jsonArray(judged.nodes, std::identity())},
                                {"start", orNull(judged.start)},
                                {"end", orNull(judged.end)}};
  // A requeue gives a job a new submit time, and its first attempt may be out of sight by then.
  const auto known = site.store.runs(
      {.name = last.id, .kind = "job", .user = last.user, .scheduler = "slurm", .since = job.front().submit}, 1);
  if (!known.empty() && packJson(known.front().root) == packJson(facts)) return;
  const Instant submit = job.front().submit.value_or(now);
  const std::string id =
      known.empty() ? fmt::format("slurm-{}-{}-{}", last.cluster, last.id, std::chrono::system_clock::to_time_t(submit))
                    : known.front().id;
  site.store.addRun(
      {id, last.cluster, Scheduler::kSlurm, {}, "job", last.id, last.user, submit, facts, stateOfJob(last)}, now);
  site.store.setRoot(id, facts);
  if (!last.submitLine.empty() && !contains(last.id, "_")) site.store.noteWork(id, workOfJob(last));
  if (site.store.run(id).value_or(RunRecord()).label.empty()) site.store.nameRun(id, {}, last.name, {});
  for (const JobAttempt& attempt : job) {
    for (const std::string& node : attempt.nodes) site.store.addPlace(id, node, {});
  }
  noteAttemptsOfJob(site, id, job);
  site.store.stir(id, now, failed != job.rend());
}

Result<Bundle> collectAsOwner(const Site& site, const RunRecord& run) {
  Command command = {ownProgram(), "serve", "--print-job", run.name, "--job-owner", textAt(run.root, "uid")};
  if (!site.settingsFile.empty()) command.insert(command.end(), {"--config", site.settingsFile});
  Finished done = Child::start(command, {.timeout = std::chrono::minutes(5)}).finish();
  if (!done.ok()) return failure(done.problem());
  return unpackBundle(std::make_unique<MemoryStream>(std::move(done.out)), "job " + run.name)
      .and_then([](std::optional<Bundle> bundle) -> Result<Bundle> {
        if (!bundle) return failure("no bundle was printed");
        return std::move(*bundle);
      });
}

/// For the nodes whose share is not in the spool, or where a fault came after the epilog.
void addNodeReports(Site& site, const RunRecord& run, Instant now, Bundle& bundle) {
  const auto start = instantAt(run.root, "start");
  const Instant end = instantAt(run.root, "end").value_or(now);
  for (const std::string& node : start ? textsAt(run.root, "nodes") : std::vector<std::string>()) {
    const bool isInSpool =
        std::ranges::count(bundle.artifacts, fmt::format("{}/{}", node, kSnapshotFile), &BundledFile::source) > 0;
    std::vector<BundledFile> files =
        isInSpool ? std::vector<BundledFile>() : hooksShareOf(site, textAt(run.root, "raw_id"), node, *start, end);
    for (BundledFile& file : files) file.source = fmt::format("{}/{}", node, baseName(file.source));
    for (BundledFile& file : agentsLookAt(site, node, {}, *start, end)) files.push_back(std::move(file));
    if (!files.empty())
      std::erase_if(bundle.gaps, [&](const Gap& gap) { return gap.what == "What was known on " + node; });
    bundle.artifacts.insert(bundle.artifacts.end(), files.begin(), files.end());
  }
}

Investigation judgeBundle(const Investigator& investigator, Bundle bundle) {
  auto stored = Investigator::make(investigator.request(), std::move(bundle));
  if (!stored) throw StoreError(stored.error().message);
  return (*stored)->ofStoredBundle(/*hasOwnRules=*/false);
}

void addHistory(Site& site, const RunRecord& run, const Investigator& investigator, Instant now, Bundle& bundle) {
  const Recording recording = recordingOf(site, run);
  if (recording.parts.empty() && site.settings.prometheus.url.empty()) return;
  // The owner's process may have found the same parts.
  std::erase_if(bundle.artifacts, [](const BundledFile& file) {
    return isOneOf(file.source, {kRunFile, kUsageFile}) || file.source.starts_with("parts/");
  });
  Report report = site.settings.prometheus.url.empty() ? Report() : judgeBundle(investigator, bundle).reports.front();
  report.run.id = run.name;
  for (BundledFile& file :
       historyAsEvidence({recording, report, site.settings}, recording.lastAttempt(), Scheduler::kSlurm, now))
    bundle.artifacts.push_back(std::move(file));
}

/// The programs that it starts run as the owner, who could read the server's variables in them.
void keepOnlySlurmsVariables() {
  std::map<std::string, std::string> kept;
  for (const char* name : {"PATH", "TZ", "SLURM_CONF", "SLURM_CONF_SERVER", "LD_LIBRARY_PATH"})
    kept[name] = environmentVariable(name);
  clearenv();  // NOLINT(concurrency-mt-unsafe): no other thread has started
  for (const auto& [name, value] : kept) {
    if (!value.empty()) setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  }
}

}  // namespace

void recordSlurmJobs(Site& site) {
  const Instant now = currentTime();
  const Instant last = instantAt(Json(site.store.cursor("slurm")), "").value_or(now - std::chrono::hours(1));
  // The accounting can be some minutes behind.
  const auto jobs = listAllJobs(slurmFor(site.settings),
                                std::min<Duration>(now - last, std::chrono::days(7)) + std::chrono::minutes(5));
  if (!jobs) throw StoreError(jobs.error().message);
  for (const JobAttempts& job : *jobs) {
    // An array's waiting tasks share one row until each starts.
    if (!contains(job.back().id, "[")) site.store.transact([&] { recordJob(site, job, now); });
  }
  site.store.setCursor("slurm", formatRfc3339(now));
}

std::optional<Instant> judgeSlurmJob(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked) {
  const Instant now = currentTime();
  run.state = enumNamed<RunState>(textAt(run.root, "state")).value_or(RunState::kUnknown);
  const bool hasEnded = run.state != RunState::kPending && run.state != RunState::kRunning;
  auto due = scheduleRun(site, run, hasEnded, now);
  // The accounting stirs it.
  if (!hasEnded) due.reset();
  if (!isAsked && run.revision == 0 && textAt(run.root, "has_failed") != "true") {
    run.summary = nullptr;
    return due;
  }
  auto bundle = collectAsOwner(site, run);
  if (!bundle) {
    say(fmt::format("job {} could not be collected: {}", run.name, bundle.error().message));
    return due ? std::optional(std::min(*due, now + std::chrono::minutes(1))) : due;
  }
  // The owner's process made it, and only the site's own rules may word advice.
  bundle->ruleFiles.clear();
  addNodeReports(site, run, now, *bundle);
  if (!site.settings.prometheus.url.empty()) {
    Settings onlySeries = site.settings;
    onlySeries.loki = {};
    const Sources series = fetchMonitoring(judgeBundle(investigator, *bundle).reports.front(), onlySeries, now);
    bundle->artifacts.insert(bundle->artifacts.end(), series.texts.begin(), series.texts.end());
    bundle->gaps.insert(bundle->gaps.end(), series.gaps.begin(), series.gaps.end());
  }
  addHistory(site, run, investigator, now, *bundle);
  Investigation found = judgeBundle(investigator, std::move(*bundle));
  if (const auto revision = revisionFor(run, found.reports.front()))
    saveRevision(site, run, std::move(found), *revision);
  return due;
}

Result<void> printBundleAsOwner(Settings settings, const std::string& job, uid_t owner) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(size_t{16} << 10U);
  getpwuid_r(owner, &entry, room.data(), room.size(), &found);
  const bool isOwner = geteuid() == owner || (found != nullptr && geteuid() == 0);
  keepOnlySlurmsVariables();
  if (isOwner && geteuid() != owner) {
    if (auto became = becomeUser(owner, entry.pw_gid, entry.pw_name); !became) return became;
  }
  settings.prometheus = settings.loki = settings.server = {};
  settings.store = {};
  settings.rules.clear();
  ReadProgress progress;
  return investigate(
             {.targets = {"slurm/" + job}, .settings = settings, .wantsBundle = true, .readsOutputFiles = isOwner},
             progress)
      .and_then([](Investigation investigated) { return writeBundleTo(STDOUT_FILENO, completeBundle(investigated)); });
}

}  // namespace inquest
