#include "execute/slurm_retry/job_steps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantity.h"
#include "base/text.h"
#include "execute/slurm_retry/as_owner.h"
#include "os/machine.h"
#include "readers/document.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

Fields ownEnvironment() {
  Fields variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const size_t equals = variable.find('=');
    // Inside a job, Slurm's own describe that job.
    if (equals != std::string_view::npos && !variable.starts_with("SLURM_"))
      variables.emplace(variable.substr(0, equals), variable.substr(equals + 1));
  }
  return variables;
}

/// Those by which Slurm's commands find the cluster.
Fields slurmsOwnVariables() {
  Fields variables;
  for (const char* name : {"SLURM_CONF", "SLURM_CONF_SERVER"}) {
    if (!environmentVariable(name).empty()) variables[name] = environmentVariable(name);
  }
  return variables;
}

/// One step of a retry, on the attempt that its plan was made for.
class JobStep {
 public:
  JobStep(const Step& step, Plan& plan, const Acting& acting, Pass pass)
      : data_(step.data),
        plan_(plan),
        acting_(acting),
        pass_(pass),
        slurm_(slurmFor(acting.settings)),
        mark_{textAt(data_, "job"), integerAt(data_, "submitted").value_or(0)},
        owner_(static_cast<uid_t>(integerAt(data_, "uid").value_or(-1))),
        restarts_(smallNumberAt(data_, "restarts")) {}

  Result<StepOutcome> requeue() const {
    auto job = lookUp();
    if (job && pass_ == Pass::kPerform && !obstacleToRequeue(*job)) {
      if (const auto kept = keepOutput(*job, /*isRequeue=*/true); !kept) return tl::unexpected(kept.error());
      // The copy took a while, and a requeue would end an attempt that has started since.
      job = lookUp();
    }
    if (!job) return tl::unexpected(job.error());
    if (const auto obstacle = obstacleToRequeue(*job)) return *obstacle;
    return carryOut({"scontrol", "requeuehold", mark_.job});
  }

  Result<StepOutcome> update() const {
    if (pass_ == Pass::kPreview) return StepOutcome();
    const auto job = lookUp();
    if (!job) return tl::unexpected(job.error());
    const Command command = updateCommandFor(*job, adaptationOf(valueAt(data_, "adaptation")));
    if (command.empty()) return StepOutcome{StepResult::kUnneeded, "the job has that already"};
    const QueuedJob queued = job->queued.value_or(QueuedJob());
    if (queued.state == "COMPLETING") return StepOutcome{StepResult::kWaiting, "the job is still completing"};
    if (queued.state != "PENDING")
      return StepOutcome{StepResult::kRefused, "the job no longer waits, and was left as it is"};
    if (pass_ != Pass::kPerform) return StepOutcome();
    // Slurm holds root to none of the owner's limits.
    OwnersCommand scontrol{command, "/", {}, slurmsOwnVariables()};
    scontrol.command.front() = findProgram("scontrol", acting_.settings.path);
    return runAsOwner(owner_, scontrol).map([](const std::string& /*nothing*/) {
      return StepOutcome{StepResult::kDone};
    });
  }

  Result<StepOutcome> releaseRequeued() const {
    if (pass_ == Pass::kPreview) return StepOutcome();
    const auto job = lookUp();
    if (!job) return tl::unexpected(job.error());
    const QueuedJob queued = job->queued.value_or(QueuedJob());
    if (queued.state == "COMPLETING") return StepOutcome{StepResult::kWaiting, "the job is still completing"};
    if (!queued.isHeld && queued.state != "REQUEUE_HOLD") return StepOutcome{StepResult::kUnneeded, "it is not held"};
    const bool didRequeue = std::ranges::any_of(plan_.steps, [&](const PlannedStep& planned) {
      return planned.step.kind == StepKind::kRequeue && planned.outcome.result == StepResult::kDone &&
             textAt(planned.step.data, "job") == mark_.job;
    });
    if (!didRequeue || job->attempt.restarts != restarts_ + 1 || queued.reason == "JobHeldAdmin")
      return StepOutcome{StepResult::kRefused, "someone else holds the job, and it stays held"};
    return carryOut({"scontrol", "release", mark_.job});
  }

  Result<StepOutcome> submit() {
    const auto job = lookUp();
    if (!job) return tl::unexpected(job.error());
    const auto successor = successorOfJob(slurm_, *job);
    if (!successor) return tl::unexpected(successor.error());
    if (const auto& found = *successor) {
      noteFollowUp(found->id);
      return StepOutcome{StepResult::kUnneeded, "it has been submitted again as job " + found->id};
    }
    if (job->attempt.restarts != restarts_) return StepOutcome{StepResult::kRefused, "the job has been requeued since"};
    if (const std::string why = job->stillAlive(); !why.empty()) return StepOutcome{StepResult::kWaiting, why};
    auto command = sbatchCommandFor(*job);
    if (!command) return StepOutcome{StepResult::kRefused, command.error().message};
    if (pass_ != Pass::kPerform) return StepOutcome();
    return keepOutput(*job, /*isRequeue=*/false)
        .and_then([&] { return runAsOwner(owner_, *command); })
        .and_then([&](const std::string& answer) { return settleOnFirst(answer); });
  }

  Result<StepOutcome> releaseSubmitted() {
    if (pass_ == Pass::kPreview) return StepOutcome();
    const auto found = markedSuccessor(slurm_, owner_, mark_);
    if (!found) return tl::unexpected(found.error());
    const SuccessorJob successor = found->value_or(SuccessorJob());
    if (successor.id.empty()) return StepOutcome{StepResult::kUnneeded, "inquest holds no such job"};
    noteFollowUp(successor.id);
    const QueuedJob queued = queuedJob(slurm_, successor.id).value_or(std::nullopt).value_or(QueuedJob());
    if (!successor.awaitsRelease && !queued.isHeld) return StepOutcome{StepResult::kUnneeded, "it is not held"};
    if (!successor.awaitsRelease)
      return StepOutcome{StepResult::kRefused,
                         fmt::format("someone else holds job {}, and it stays held", successor.id)};
    auto outcome = carryOut({"scontrol", "release", successor.id});
    if (outcome && pass_ == Pass::kPerform) {
      // So that a later hold is known to be another's. It fails for a job that has already ended, which needs none.
      RetryMark released = markIn(queued.comment).value_or(mark_);
      released.isHeld = false;
      static_cast<void>(slurm_.run(
          {"scontrol", "update", "jobid=" + successor.id, "comment=" + commentWith(queued.comment, released)}));
    }
    return outcome;
  }

 private:
  Result<OwnedJob> lookUp() const {
    auto job = lookUpOwnedJob(slurm_, mark_.job);
    if (job &&
        (job->attempt.uid != owner_ || (job->attempt.restarts <= restarts_ && !job->mark().followsSameAttempt(mark_))))
      return failure(fmt::format("the number {} now belongs to another job", mark_.job));
    return job;
  }

  std::optional<StepOutcome> obstacleToRequeue(const OwnedJob& job) const {
    if (job.attempt.restarts > restarts_) return StepOutcome{StepResult::kUnneeded, "it has been requeued already"};
    if (const std::string why = job.stillAlive(); !why.empty()) return StepOutcome{StepResult::kWaiting, why};
    if (!job.isRequeueable())
      return StepOutcome{
          StepResult::kRefused,
          fmt::format("Slurm can no longer requeue it; `inquest retry slurm/{}` submits it anew", mark_.job)};
    const auto successor = successorOfJob(slurm_, job);
    if (!successor) return StepOutcome{StepResult::kWaiting, successor.error().message};
    if (const auto& found = *successor)
      return StepOutcome{StepResult::kRefused, "it has been submitted again as job " + found->id};
    return std::nullopt;
  }

  Result<StepOutcome> carryOut(const Command& command) const {
    if (pass_ != Pass::kPerform) return StepOutcome();
    return slurm_.run(command).map([](const std::string& /*nothing*/) { return StepOutcome{StepResult::kDone}; });
  }

  Result<void> keepOutput(const OwnedJob& job, bool isRequeue) const {
    return keepOutputAsOwner(job.attempt, isRequeue, acting_.settings).map_error([](const Error& error) {
      return Error{"the next attempt would overwrite the job's output, which cannot be copied: " + error.message};
    });
  }

  Result<OwnersCommand> sbatchCommandFor(const OwnedJob& job) const {
    const JobAsItStands standing = standingOfJob(slurm_, job, shapeOfJob(slurm_, job.attempt));
    const Lineage lineage = lineageOf(valueAt(data_, "lineage"));
    const auto again = submissionOfJob(slurm_, job).and_then([&](const Submission& submission) {
      return resubmissionOf(submission, standing, adaptationOf(valueAt(data_, "adaptation")), lineage,
                            {mark_.job, mark_.submitted, lineage.retries, /*isHeld=*/true});
    });
    if (!again) return tl::unexpected(again.error());
    OwnersCommand sbatch{
        {findProgram("sbatch", acting_.settings.path)}, job.attempt.workDir, again->script, standing.environment};
    if (sbatch.command.front().empty()) return failure("sbatch was not found");
    if (sbatch.environment.empty() && isOwnerAtTerminal(owner_, acting_)) sbatch.environment = ownEnvironment();
    if (sbatch.environment.empty() && std::ranges::count(again->arguments, "--get-user-env") == 0)
      sbatch.command.emplace_back("--get-user-env");
    // These would undo the changes, or make sbatch wait for the job's end.
    for (const char* name : {"SBATCH_WAIT", "SBATCH_ARRAY_INX"}) sbatch.environment.erase(name);
    for (const auto& [name, value] : slurmsOwnVariables()) sbatch.environment[name] = value;
    for (const auto& [name, value] : again->variables) sbatch.environment[name] = value;
    sbatch.command.insert(sbatch.command.end(), again->arguments.begin(), again->arguments.end());
    return sbatch;
  }

  /// Two that submit at the same moment agree on the lower number, and the other takes its job back.
  Result<StepOutcome> settleOnFirst(std::string_view answer) {
    const std::string_view number = trim(answer.substr(0, answer.find(';')));
    const auto first = markedSuccessor(slurm_, owner_, mark_);
    if (!first) return tl::unexpected(first.error());
    const std::string id = first->value_or(SuccessorJob()).id;
    if (id.empty() || !isPlainJobId(number))
      return failure(fmt::format("sbatch answered '{}', but no job carries inquest's mark; it stays held",
                                 shortened(printable(number), 60)));
    if (id.substr(0, id.find('_')) != number)
      static_cast<void>(
          slurm_.run({"scancel", "--state=PENDING", fmt::format("--user={}", owner_), std::string(number)}));
    noteFollowUp(id);
    return StepOutcome{StepResult::kDone, "submitted as job " + id};
  }

  void noteFollowUp(const std::string& id) {
    plan_.followUp = "slurm/" + id;
    for (PlannedStep& planned : plan_.steps) {
      if (planned.step.kind != StepKind::kReleaseJob || textAt(planned.step.data, "job") != mark_.job) continue;
      planned.command = {"scontrol", "release", id};
      planned.step.subject = plan_.followUp;
    }
  }

  const Json& data_;
  Plan& plan_;
  const Acting& acting_;
  Pass pass_;
  SlurmClient slurm_;
  RetryMark mark_;
  uid_t owner_;
  int restarts_;
};

Result<StepOutcome> takeJobStep(const Step& step, JobStep taken) {
  if (integerAt(step.data, "version") != 1) return failure("a newer inquest planned this step");
  if (step.kind == StepKind::kRequeue) return taken.requeue();
  if (step.kind == StepKind::kUpdateJob) return taken.update();
  if (step.kind == StepKind::kSubmit) return taken.submit();
  return textAt(step.data, "is_requeue") == "true" ? taken.releaseRequeued() : taken.releaseSubmitted();
}

}  // namespace

Command updateCommandFor(const OwnedJob& job, const Adaptation& adaptation) {
  Command command = {"scontrol", "update", "jobid=" + job.attempt.id};
  const size_t bare = command.size();
  // The list replaces the one that the job has.
  const auto before = unionOfNodes(job.excludedNodes(), {});
  if (const auto after = unionOfNodes(before, adaptation.avoidedNodes); after != before)
    command.push_back(fmt::format("ExcNodeList={}", fmt::join(after, ",")));
  const auto memory = parseBytes(scontrolValue(job.attempt.record, "MinMemoryNode") + "i");
  if (adaptation.memory && wholeMebibytes(*adaptation.memory) != wholeMebibytes(memory.value_or(0)))
    command.push_back(fmt::format("MinMemoryNode={}", wholeMebibytes(*adaptation.memory)));
  return command.size() == bare ? Command() : command;
}

bool isOwnerAtTerminal(uid_t owner, const Acting& acting) { return geteuid() == owner && acting.incident.empty(); }

StepOutcome takeSlurmJobStep(const Step& step, Plan& plan, const Acting& acting, Pass pass) {
  const auto outcome = takeJobStep(step, JobStep(step, plan, acting, pass));
  if (outcome) return *outcome;
  // A controller that restarts must not strand a job that inquest holds.
  const bool mayPass = containsAny(outcome.error().message, {"Unable to contact slurm controller", "Socket timed out"});
  return {mayPass ? StepResult::kWaiting : StepResult::kFailed, outcome.error().message};
}

}  // namespace inquest
