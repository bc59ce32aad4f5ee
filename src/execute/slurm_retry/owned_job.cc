#include "execute/slurm_retry/owned_job.h"

#include <filesystem>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "execute/slurm_retry/as_owner.h"
#include "os/machine.h"
#include "readers/slurm/host_list.h"

namespace inquest {
namespace {

constexpr size_t kLargestBatchScript = size_t{4} << 20U;
constexpr std::string_view kHowToKeepScripts = "AccountingStoreFlags=job_script in slurm.conf would keep it";

std::string commandInRecord(const JobAttempt& attempt) {
  return scontrolValue(attempt.record, "Command", /*isWholeLine=*/true);
}

Result<std::optional<std::string>> readScriptFile(const OwnedJob& job, const std::string& path,
                                                  std::optional<Instant> notAfter) {
  return readAsOwner(job.attempt.uid, std::filesystem::path(job.attempt.workDir) / path, kLargestBatchScript, notAfter);
}

bool namesScriptOf(const OwnedJob& job, const std::string& word) {
  if (word == "/dev/stdin" || baseName(word) == job.attempt.name) return true;
  if (!job.attempt.record.empty())
    return !word.empty() && contains("/" + commandInRecord(job.attempt) + " ", fmt::format("/{} ", baseName(word)));
  return word.ends_with(".sh") || word.ends_with(".sbatch") || word.ends_with(".slurm") ||
         readScriptFile(job, word, {}).value_or(std::nullopt).value_or("").starts_with("#!");
}

SbatchOptions knownValuesOf(const SlurmClient& slurm, const OwnedJob& job) {
  std::string comment = job.queued ? job.queued->comment : accountedField(slurm, job.attempt.id, "Comment");
  // As it was before inquest released the job.
  if (const auto mark = markIn(comment); mark && !mark->isHeld) comment += ":held";
  return {{"job-name", job.attempt.name}, {"chdir", job.attempt.workDir}, {"comment", comment}};
}

Result<std::string> scriptFromFile(const OwnedJob& job, const Submission& submission) {
  const auto gone = [](std::string_view why) {
    return failure(fmt::format("Slurm no longer has its script, and {}; {}", why, kHowToKeepScripts));
  };
  if (submission.scriptPath.empty()) return gone("it came from no file");
  // Slurm's times are whole seconds.
  const auto script =
      readScriptFile(job, submission.scriptPath, job.firstSubmit.value_or(Instant()) + std::chrono::seconds(1));
  if (!script) return gone(script.error().message);
  std::string text = script->value_or("");
  if (!text.starts_with("#!")) return gone(submission.scriptPath + " is not there");
  if (!submission.scriptPath.starts_with('/') &&
      hasOption(allOptionsOf({submission.options, text}).value_or(submission.options), {"chdir"}))
    return gone("with --chdir it is unknown which " + submission.scriptPath + " was meant");
  return text;
}

std::string_view taskPartOf(std::string_view id) { return id.substr(std::min(id.find('_'), id.size())); }

bool startsOnFailureOf(std::string_view submitLine, const JobAttempt& failed) {
  std::string words(submitLine);
  std::ranges::replace_if(words, [](char c) { return contains(":,?=+'\"", std::string_view(&c, 1)); }, ' ');
  const auto isItsNumber = [&](std::string_view word) { return word == failed.id || word == failed.rawId; };
  return containsAny(words, {"afterany ", "afternotok "}) && std::ranges::any_of(split(words, ' '), isItsNumber);
}

/// Submitted again by hand, by the job itself as it ran, or as the next link of a chain. The jobs of a sweep share a
/// name and a folder too, but differ in their words, or were submitted before this one started.
bool carriesOn(const SlurmClient& slurm, const JobAttempt& other, const JobAttempt& failed) {
  const bool neverRuns = other.state.starts_with("CANCELLED") && other.nodes.empty();
  if (other.name != failed.name || other.workDir != failed.workDir || taskPartOf(other.id) != taskPartOf(failed.id) ||
      neverRuns || (other.start && other.start < failed.end))
    return false;
  // A listing has only the first line of each.
  const std::string line = accountedField(slurm, other.id, "SubmitLine");
  return startsOnFailureOf(line, failed) ||
         (other.submit > failed.start && !line.empty() && line == accountedField(slurm, failed.id, "SubmitLine"));
}

}  // namespace

int retriesAmong(const JobAttempts& job) {
  const auto disruptions = std::count_if(job.begin(), job.end() - 1, [](const JobAttempt& attempt) {
    return isOneOf(attempt.state, {"PREEMPTED", "NODE_FAIL"});
  });
  return std::max(job.back().restarts - static_cast<int>(disruptions), 0);
}

std::string OwnedJob::stillAlive() const {
  JobAttempt now;
  now.state = queued ? queued->state : attempt.state;
  if (now.state == "SPECIAL_EXIT" || (queued && queued->isHeld) || now.state == "REQUEUE_HOLD")
    return fmt::format("it is held in the queue, and `scontrol release {}` starts it", attempt.id);
  if (!now.isLive() && !isOneOf(now.state, {"STOPPED", "SIGNALING", "STAGE_OUT"})) return {};
  if (now.state.starts_with("REQUEUE") || (now.state == "PENDING" && attempt.restarts > 0))
    return "it has been requeued, and waits to start again";
  return "it is " + lowerCased(now.state);
}

std::string OwnedJob::whyNotWanted() const {
  if (attempt.state.starts_with("CANCELLED")) return "somebody stopped it";
  return attempt.state == "COMPLETED" && !attempt.failed() && attempt.restarts > 0 ? "its last attempt completed" : "";
}

bool OwnedJob::isRequeueable() const {
  return queued && scontrolValue(attempt.record, "Requeue") == "1" &&
         !isOneOf(scontrolValue(attempt.record, "BatchFlag"), {"", "0"});
}

std::vector<std::string> OwnedJob::excludedNodes() const {
  const std::string list = scontrolValue(attempt.record, "ExcNodeList");
  return isOneOf(list, {"", "(null)"}) ? std::vector<std::string>()
                                       : expandHostList(list).value_or(std::vector<std::string>());
}

RetryMark OwnedJob::mark() const {
  return {attempt.id, std::chrono::system_clock::to_time_t(attempt.submit.value_or(Instant()))};
}

Result<OwnedJob> lookUpOwnedJob(const SlurmClient& slurm, const std::string& id) {
  if (!isPlainJobId(id)) return failure(fmt::format("'{}' is not a job's number, such as 4182 or 4182_3", id));
  std::vector<std::string> problems;
  std::vector<JobAttempts> jobs = findJobs(slurm, id, problems);
  for (const std::string& problem : problems) {
    if (problem.starts_with("scontrol")) return failure(problem);
  }
  if (jobs.empty()) return failure("Slurm knows no job " + id);
  if (jobs.size() > 1 || !isPlainJobId(jobs.front().back().id))
    return failure(fmt::format("job {} has several parts; name one task of an array, as slurm/{}_N", id, id));
  OwnedJob job{jobs.front().back(), jobs.front().front().submit, retriesAmong(jobs.front())};
  JobAttempt& attempt = job.attempt;
  auto queued = queuedJob(slurm, attempt.id);
  if (!queued) return tl::unexpected(queued.error());
  job.queued = std::move(*queued);
  // The record has the user's text before it names the user, so the owner is asked for by itself.
  const auto owner =
      job.queued ? std::optional<int64_t>(job.queued->uid) : parseInteger(accountedField(slurm, attempt.id, "UID"));
  if (owner != int64_t{attempt.uid}) return failure(fmt::format("Slurm's records differ on whose job {} is", id));
  if (geteuid() != 0 && geteuid() != attempt.uid)
    return failure(fmt::format("job {} is {}'s, and only they or root can retry it", id, attempt.user));
  if (attempt.cluster.empty()) attempt.cluster = clusterName(slurm);
  return job;
}

Result<Submission> submissionOfJob(const SlurmClient& slurm, const OwnedJob& job) {
  const std::string line = accountedField(slurm, job.attempt.id, "SubmitLine");
  if (line.empty()) return failure("the accounting has no submit line for it, so its options are unknown");
  auto submission = parseSubmitLine(line, {batchScriptOf(slurm, job.attempt), knownValuesOf(slurm, job),
                                           [&](const std::string& word) { return namesScriptOf(job, word); }});
  if (!submission) return submission;
  if (submission->script.empty()) {
    auto script = scriptFromFile(job, *submission);
    if (!script) return tl::unexpected(script.error());
    submission->script = std::move(*script);
  }
  return checkArguments(*submission).map([&] { return std::move(*submission); });
}

JobAsItStands standingOfJob(const SlurmClient& slurm, const OwnedJob& job, const JobShape& shape) {
  const JobAttempt& attempt = job.attempt;
  return {attempt.id,          attempt.name, attempt.workDir,      shape.nodes,
          job.excludedNodes(), shape.memory, attempt.restarts > 0, storedEnvironmentOf(slurm, attempt)};
}

Result<std::optional<SuccessorJob>> markedSuccessor(const SlurmClient& slurm, uid_t owner, const RetryMark& mark) {
  const auto listed = commentsOfUser(slurm, owner);
  if (!listed) return tl::unexpected(listed.error());
  const auto isMarked = [&](std::string_view text) {
    return markIn(text).value_or(RetryMark()).followsSameAttempt(mark);
  };
  for (const auto& [number, comment] : *listed) {
    if (!isMarked(comment)) continue;
    const std::string id = fmt::format("{}{}", number, taskPartOf(mark.job));
    const auto found = queuedJob(slurm, id);
    if (!found) return tl::unexpected(found.error());
    const QueuedJob job = found->value_or(QueuedJob());
    if (job.uid == owner && isMarked(job.comment))
      return SuccessorJob{id, markIn(job.comment).value_or(RetryMark()).isHeld && job.reason == "JobHeldUser"};
  }
  return std::nullopt;
}

Result<std::optional<SuccessorJob>> successorOfJob(const SlurmClient& slurm, const OwnedJob& job) {
  const JobAttempt& failed = job.attempt;
  auto marked = markedSuccessor(slurm, failed.uid, job.mark());
  if (!marked || *marked || !failed.end) return marked;
  const auto later =
      listJobs(slurm, failed.user, std::max<Duration>(currentTime() - *failed.end, std::chrono::minutes(1)));
  if (!later) return tl::unexpected(later.error());
  for (const JobAttempts& attempts : std::views::reverse(*later)) {
    const JobAttempt& other = attempts.front();
    if (other.id == failed.id || !isPlainJobId(other.id)) continue;
    if (markIn(other.submitLine).value_or(RetryMark()).followsSameAttempt(job.mark()) ||
        carriesOn(slurm, other, failed))
      return SuccessorJob{other.id};
  }
  return std::nullopt;
}

}  // namespace inquest
