#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "execute/retry/resubmitter.h"
#include "execute/slurm_retry/as_owner.h"
#include "execute/slurm_retry/job_steps.h"
#include "execute/slurm_retry/owned_job.h"
#include "investigate/investigate.h"
#include "remedy/attempt_facts.h"
#include "remedy/declaration.h"
#include "remedy/program.h"
#include "remedy/retry_json.h"
#include "report/json_report.h"

namespace inquest {
namespace {

Result<std::optional<Declaration>> declarationOfJob(const JobAttempt& attempt) {
  const std::string path = fmt::format("{}/{}", attempt.workDir, kDeclarationFile);
  const auto text = readAsOwner(attempt.uid, path, kLargestDeclaration);
  if (!text) return tl::unexpected(text.error());
  if (!*text) return std::nullopt;
  return parseDeclaration(text->value_or(""), path).map([](Declaration read) {
    return std::optional(std::move(read));
  });
}

Lineage lineageOfAttempt(const JobAttempt& attempt, int ownRetries, std::string_view comment) {
  Lineage lineage = lineageIn(attempt.submitLine).value_or(Lineage());
  // The accounting learns of a job some seconds after the controller.
  if (const auto mark = markIn(comment); mark && lineage.previous.empty())
    lineage = {"slurm/" + mark->job, "slurm/" + mark->job, mark->retries};
  if (attempt.restarts == 0) return lineage;
  lineage.previous = "slurm/" + attempt.id;
  if (lineage.origin.empty()) lineage.origin = lineage.previous;
  lineage.retries += ownRetries;
  lineage.failed.reset();
  return lineage;
}

/// A requeued job carries nothing of the attempt before, so that is judged again.
std::optional<AttemptFacts> failureBeforeLatest(const std::string& target, const Settings& settings) {
  ReadProgress progress;
  const auto found =
      investigate({.targets = {target}, .settings = settings, .choice = AttemptChoice::kBeforeLatest}, progress);
  if (!found || found->reports.front().verdict.cause == Cause::kHealthy) return std::nullopt;
  return factsOfReport(reportAsJson(found->reports.front()));
}

class SlurmResubmitter final : public Resubmitter {
 public:
  SlurmResubmitter(const SlurmClient& slurm, OwnedJob job, const Acting& acting)
      : job_(std::move(job)),
        shape_(shapeOfJob(slurm, job_.attempt)),
        standing_(standingOfJob(slurm, job_, shape_)),
        submission_(submissionOfJob(slurm, job_)),
        partitionNodes_(nodesOfPartition(slurm, shape_.partition)),
        inheritsEnvironment_(isOwnerAtTerminal(job_.attempt.uid, acting)) {
    subject.scheduler = Scheduler::kSlurm;
    subject.target = "slurm/" + job_.attempt.id;
    subject.space = shape_.partition;
    subject.user = job_.attempt.user;
    // The script alone may show that nothing in it has to change, and then a requeue will do.
    subject.program = programOf(submission_ ? *submission_ : Submission{{}, batchScriptOf(slurm, job_.attempt)},
                                standing_.environment);
    subject.memory = shape_.memory;
    subject.mostMemory = largestMemoryIn(slurm, shape_.partition);
    subject.gpus = shape_.gpus;
    subject.workers = shape_.nodes;
    subject.lineage = lineageOfAttempt(job_.attempt, job_.retries, job_.queued ? job_.queued->comment : "");
    subject.stillAlive = job_.stillAlive();
    subject.notWanted = job_.whyNotWanted();
    if (job_.attempt.restarts > 0 && subject.stillAlive.empty() && acting.incident.empty())
      subject.lineage.failed = failureBeforeLatest(subject.target, acting.settings);
  }

  void noteSuccessor(const SuccessorJob& successor) {
    isHalfSubmitted_ = successor.awaitsRelease;
    if (!isHalfSubmitted_) subject.successor = "slurm/" + successor.id;
  }

  Result<void> addSteps(const Adaptation& adaptation, const Lineage& lineage, Plan& plan) const override {
    if (!adaptation.gpuType.empty()) return failure("inquest does not change the GPU type of a Slurm job");
    if (!leavesEnoughNodes(adaptation))
      return failure(fmt::format("without {}, too few nodes of {} are left for the job, which would wait forever",
                                 adaptation.avoidedNodes.front(), shape_.partition));
    Program program = subject.program;
    const auto changes = applySettings(program, adaptation.settings);
    if (changes && changes->empty() && !adaptation.gpus && job_.isRequeueable() && !isHalfSubmitted_ &&
        !namesAnyNode(scontrolValue(job_.attempt.record, "ReqNodeList"), adaptation.avoidedNodes)) {
      addRequeue(adaptation, plan);
      return {};
    }
    return addSubmission(adaptation, lineage, plan).map_error([&](const Error& error) {
      return Error{fmt::format("job {} cannot be submitted again: {}", job_.attempt.id, error.message)};
    });
  }

 private:
  bool leavesEnoughNodes(const Adaptation& adaptation) const {
    if (adaptation.avoidedNodes.empty() || partitionNodes_.empty()) return true;
    const auto excluded = unionOfNodes(standing_.excludedNodes, adaptation.avoidedNodes);
    const auto isLeft = [&](const std::string& node) { return !std::ranges::binary_search(excluded, node); };
    return std::ranges::count_if(partitionNodes_, isLeft) >= shape_.nodes;
  }

  void addStep(Plan& plan, StepKind kind, std::string why, Command command, JsonObject data) const {
    const RetryMark mark = job_.mark();
    data.insert({{"version", 1},
                 {"job", mark.job},
                 {"submitted", mark.submitted},
                 {"restarts", job_.attempt.restarts},
                 {"uid", job_.attempt.uid}});
    plan.steps.push_back({{.kind = kind,
                           .why = std::move(why),
                           .key = fmt::format("{}:{}:{}", nameOf(kind), mark.job, mark.submitted),
                           .subject = subject.target,
                           .data = std::move(data)},
                          std::move(command)});
  }

  void addRequeue(const Adaptation& adaptation, Plan& plan) const {
    const std::string& id = job_.attempt.id;
    addStep(plan, StepKind::kRequeue, "back into the queue, held, once its output is safe",
            {"scontrol", "requeuehold", id}, {});
    const std::vector<Change> changes = placementChanges(standing_, adaptation);
    if (!changes.empty())
      addStep(plan, StepKind::kUpdateJob, "Slurm takes changes only while a job waits",
              updateCommandFor(job_, adaptation), {{"adaptation", adaptationAsJson(adaptation)}});
    addStep(plan, StepKind::kReleaseJob, "lift inquest's own hold", {"scontrol", "release", id},
            {{"is_requeue", true}});
    plan.changes.insert(plan.changes.end(), changes.begin(), changes.end());
    plan.followUp = subject.target;
  }

  Result<void> addSubmission(const Adaptation& adaptation, const Lineage& lineage, Plan& plan) const {
    const auto again = submission_.and_then([&](const Submission& submission) {
      return resubmissionOf(submission, standing_, adaptation, lineage, job_.mark());
    });
    if (!again) return tl::unexpected(again.error());
    // The owner's own options and arguments may hold secrets.
    Command shown = {"sbatch", "--hold", "ITS_OPTIONS"};
    std::ranges::copy_if(
        again->arguments.begin(), std::ranges::find(again->arguments, "/dev/stdin"), std::back_inserter(shown),
        [](std::string_view word) { return startsWithAny(word, {"--exclude=", "--mem=", "--array="}); });
    shown.emplace_back("ITS_SCRIPT");
    addStep(plan, StepKind::kSubmit, fmt::format("a new job of {}'s, held", subject.user), std::move(shown),
            {{"adaptation", adaptationAsJson(adaptation)}, {"lineage", lineageAsJson(lineage)}});
    addStep(plan, StepKind::kReleaseJob, "lift inquest's own hold", {"scontrol", "release", "THE_NEW_JOB"}, {});
    plan.changes.insert(plan.changes.end(), again->changes.begin(), again->changes.end());
    if (standing_.environment.empty())
      plan.notes.push_back(
          fmt::format("Slurm did not keep the job's environment, so the new job gets {}, with what --export names",
                      inheritsEnvironment_ ? "this shell's" : "that of its owner's login"));
    return {};
  }

  OwnedJob job_;
  JobShape shape_;
  JobAsItStands standing_;
  Result<Submission> submission_;
  std::vector<std::string> partitionNodes_;
  bool inheritsEnvironment_;
  bool isHalfSubmitted_ = false;
};

}  // namespace

FoundResubmitter slurmResubmitter(const std::string& job, const ResubmitOptions& options, const Acting& acting) {
  const SlurmClient slurm = slurmFor(acting.settings);
  auto owned = lookUpOwnedJob(slurm, job);
  if (!owned) return tl::unexpected(owned.error());
  auto declaration = options.declaration ? options.declaration : declarationOfJob(owned->attempt);
  if (!declaration) return tl::unexpected(declaration.error());
  const auto successor = successorOfJob(slurm, *owned);
  if (!successor) return tl::unexpected(successor.error());
  auto resubmitter = std::make_unique<SlurmResubmitter>(slurm, std::move(*owned), acting);
  resubmitter->subject.declaration = std::move(*declaration);
  if (const auto& found = *successor) resubmitter->noteSuccessor(*found);
  return resubmitter;
}

Lineage lineageOfSlurmJob(const std::string& job, const Settings& settings) {
  const SlurmClient slurm = slurmFor(settings);
  std::vector<std::string> problems;
  const std::vector<JobAttempts> jobs = isPlainJobId(job) ? findJobs(slurm, job, problems) : std::vector<JobAttempts>();
  if (jobs.size() != 1) return {};
  const JobAttempt& attempt = jobs.front().back();
  return lineageOfAttempt(attempt, retriesAmong(jobs.front()),
                          scontrolValue(attempt.record, "Comment", /*isWholeLine=*/true));
}

}  // namespace inquest
