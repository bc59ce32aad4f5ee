#include <fmt/format.h>

#include "base/text.h"
#include "investigate/investigator.h"
#include "investigate/live_targets.h"
#include "investigate/monitoring.h"
#include "investigate/recording/recorded_run.h"
#include "investigate/recording/run_history.h"
#include "investigate/slurm_sources.h"
#include "os/machine.h"

namespace inquest {
namespace {

constexpr std::chrono::days kSearchedPast(30);

bool anyAttemptFailed(const JobAttempts& job) { return std::ranges::any_of(job, &JobAttempt::failed); }

/// The job's number, by its name or by "last"; with neither, that of the latest that failed.
Result<std::string> findJobId(const std::string& name, const SlurmClient& slurm) {
  if (!name.empty() && isDigit(name.front()) && name.find_first_not_of("0123456789_") == std::string::npos) return name;
  const auto fits = [&](const JobAttempts& job) {
    return name.empty() ? anyAttemptFailed(job) && (job.back().state != "COMPLETED" || job.back().failed())
                        : name == "last" || job.front().name == name;
  };
  // Most answers lie in the last day, and a month is slow to ask for.
  for (const std::chrono::days since : {std::chrono::days(1), kSearchedPast}) {
    const auto jobs = listJobs(slurm, loginName(), since);
    if (!jobs) return tl::unexpected(jobs.error());
    if (const auto found = std::ranges::find_if(*jobs, fits); found != jobs->end()) {
      const std::string& id = found->front().id;
      return id.substr(0, id.find('_'));
    }
  }
  std::string which = name.empty() ? "failed job" : "job";
  if (!name.empty() && name != "last") which += " named '" + name + "'";
  return failure(fmt::format("{} has no {} in the last {}", loginName(), which, formatSpan(kSearchedPast)));
}

struct JudgedAttempt {
  const JobAttempt* attempt = nullptr;
  Investigation found;

  Report& report() { return found.reports.front(); }
  bool failed() { return report().verdict.cause != Cause::kHealthy; }
};

/// The last attempt that ended, unless a later one has got further.
bool supersedes(JudgedAttempt& later, JudgedAttempt& earlier) {
  return !earlier.failed() || later.failed() || later.attempt->end ||
         later.report().run.lastStep > earlier.report().run.lastStep;
}

void noteOtherAttempts(JudgedAttempt& chosen, std::vector<JudgedAttempt>& all, const JobAttempts& job) {
  Report& report = chosen.report();
  report.run.attempt = chosen.attempt->restarts;
  if (chosen.found.bundle) chosen.found.bundle->attempt = report.run.attempt;
  for (JudgedAttempt& other : all) {
    const Verdict& verdict = other.report().verdict;
    if (&other != &chosen && other.failed())
      report.findings.push_back({verdict.cause, fmt::format("Attempt {}: {}", other.attempt->restarts, verdict.title),
                                 verdict.node, verdict.device, verdict.at});
  }
  report.assumptions.push_back(fmt::format(
      "The job was requeued, and this is attempt {}; attempt {} is the latest, and is {}. --attempt N opens one",
      chosen.attempt->restarts, job.back().restarts, job.back().state));
}

Investigation judgeWithMonitoring(Sources sources, const Recording& recording, const Investigator& investigator,
                                  ReadProgress& progress) {
  const Settings& settings = investigator.request().settings;
  const bool isMonitored = !settings.prometheus.url.empty() || !settings.loki.url.empty();
  Report report = isMonitored ? investigator.preview(sources, progress) : Report();
  report.run.id = sources.runId;
  for (BundledFile& file :
       historyAsEvidence({recording, report, settings}, recording.lastAttempt(), Scheduler::kSlurm, currentTime()))
    sources.texts.push_back(std::move(file));
  const Sources more = fetchMonitoring(report, settings, currentTime());
  sources.texts.insert(sources.texts.end(), more.texts.begin(), more.texts.end());
  sources.gaps.insert(sources.gaps.end(), more.gaps.begin(), more.gaps.end());
  return investigator.ofSources(sources, progress);
}

Result<Investigation> investigateJob(const JobAttempts& job, const Request& request, const Investigator& investigator,
                                     const SlurmClient& slurm, ReadProgress& progress) {
  constexpr size_t kMostAttempts = 10;
  std::vector<const JobAttempt*> started;
  for (const JobAttempt& attempt : job) {
    if (attempt.start && !attempt.nodes.empty()) started.push_back(&attempt);
  }
  std::vector<const JobAttempt*> wanted(started.end() - std::min<ptrdiff_t>(std::ssize(started), kMostAttempts),
                                        started.end());
  if (wanted.empty()) wanted = {&job.back()};
  if (request.choice == AttemptChoice::kLatest) wanted = {&job.back()};
  if (request.choice == AttemptChoice::kBeforeLatest) wanted = {&job[job.size() - std::min<size_t>(job.size(), 2)]};
  if (request.attempt) {
    const auto found = std::ranges::find(job, *request.attempt, &JobAttempt::restarts);
    if (found == job.end())
      return failure(fmt::format("job {} has no attempt {}; its latest is {}", job.back().id, *request.attempt,
                                 job.back().restarts));
    wanted = {&*found};
  }
  std::vector<JudgedAttempt> judged;
  size_t chosen = 0;
  for (const JobAttempt* attempt : wanted) {
    const auto next = std::ranges::upper_bound(started, attempt);
    auto sources = sourcesOfAttempt(*attempt, next == started.end() ? std::nullopt : (*next)->start, request, slurm);
    if (!sources) return tl::unexpected(sources.error());
    const Recording recording =
        localRecordingOfJob(request.settings, attempt->cluster, attempt->id, attempt->start.value_or(Instant::max()),
                            attempt->end.value_or(Instant::max()));
    judged.push_back({attempt, judgeWithMonitoring(std::move(*sources), recording, investigator, progress)});
    if (supersedes(judged.back(), judged[chosen])) chosen = judged.size() - 1;
  }
  JudgedAttempt& result = judged[chosen];
  if (job.size() > 1 && !request.anonymizes) noteOtherAttempts(result, judged, job);
  for (const std::string& node : request.anonymizes ? std::vector<std::string>() : result.attempt->lostNodes)
    result.report().advisories.push_back({"The job went on without " + node,
                                          "with --no-kill, a job outlives a failed node, and only its steps there end",
                                          node});
  return std::move(result.found);
}

}  // namespace

Result<Investigation> investigateSlurmJob(const Request& request, ReadProgress& progress) {
  const SlurmClient slurm = slurmFor(request.settings);
  const std::string target = request.targets.empty() ? "" : request.targets.front();
  if (!slurm.isInstalled()) {
    return failure(
        target.empty()
            ? "name the files to diagnose; with no target it asks Slurm for your latest failed job, and scontrol was "
              "not found"
            : fmt::format("{0} names a Slurm job, and scontrol was not found; for a file, write ./{0}", target));
  }
  const auto investigator = Investigator::make(request);
  if (!investigator) return tl::unexpected(investigator.error());
  const auto id = findJobId(target.substr(target.find('/') + 1), slurm);
  if (!id) return tl::unexpected(id.error());
  std::vector<std::string> problems;
  const std::vector<JobAttempts> jobs = findJobs(slurm, *id, problems);
  if (jobs.empty())
    return failure(
        fmt::format("Slurm knows no job {}{}{}", *id, problems.empty() ? "" : "; ", fmt::join(problems, "; ")));
  if (jobs.size() > 1 && (request.wantsBundle || request.memory != nullptr || !request.logs.empty() || request.attempt))
    return failure(fmt::format(
        "job {} has {}; for --bundle, --format html, --watch, --log or --attempt, name one, such as slurm/{}", *id,
        counted(jobs.size(), "part"), jobs.front().front().id));
  Investigation all;
  if (!request.probe.empty() &&
      std::ranges::none_of(jobs, [](const JobAttempts& job) { return job.back().isRunning(); }))
    all.warnings.emplace_back("the job is not running, so nothing was probed");
  for (const JobAttempts& job : jobs) {
    auto found = investigateJob(job, request, **investigator, slurm, progress);
    if (!found) return found;
    Report& report = all.reports.emplace_back(std::move(found->reports.front()));
    report.gaps.insert(report.gaps.begin(), found->gaps.begin(), found->gaps.end());
    all.bundle = std::move(found->bundle);
    all.hasEnded = all.hasEnded && !job.back().isLive();
    all.warnings.insert(all.warnings.end(), found->warnings.begin(), found->warnings.end());
  }
  for (const std::string& problem : problems) all.gaps.push_back({"Slurm's records", problem, {}});
  return all;
}

Result<std::vector<ListedRun>> listRuns(const RunFilter& filter, const Settings& settings) {
  const SlurmClient slurm = slurmFor(settings);
  Request request{.settings = settings};
  // A list of twenty jobs would be hundreds of queries.
  request.settings.prometheus = request.settings.loki = {};
  const auto investigator = Investigator::make(request);
  if (!investigator) return tl::unexpected(investigator.error());
  auto jobs = listJobs(slurm, filter.user.empty() ? loginName() : filter.user, filter.since);
  if (!jobs) return tl::unexpected(jobs.error());
  std::vector<ListedRun> runs;
  ReadProgress progress;
  for (JobAttempts& job : std::span(*jobs).first(std::min(filter.limit, jobs->size()))) {
    addControllersRecord(slurm, job);
    auto found = investigateJob(job, request, **investigator, slurm, progress);
    if (!found) return tl::unexpected(found.error());
    runs.push_back({job.back().name, job.back().state, std::move(found->reports.front())});
  }
  return runs;
}

}  // namespace inquest
