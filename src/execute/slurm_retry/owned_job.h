#pragma once

#include "remedy/slurm/resubmission.h"
#include "slurm/job_origin.h"

namespace inquest {

/// A job, or one task of an array, that this user may run again.
struct OwnedJob {
  /// The latest.
  JobAttempt attempt;
  std::optional<Instant> firstSubmit;
  int retries = 0;
  /// While the controller remembers it.
  std::optional<QueuedJob> queued;

  /// Why it may still run; empty if it has surely ended.
  std::string stillAlive() const;
  std::string whyNotWanted() const;
  bool isRequeueable() const;
  std::vector<std::string> excludedNodes() const;
  /// What a resubmission of this attempt carries, but for the count.
  RetryMark mark() const;
};

/// Its restarts, but for those after a preemption or a node's failure.
int retriesAmong(const JobAttempts& job);

/// It fails for another user's job, unless this is root, and if the controller does not answer.
Result<OwnedJob> lookUpOwnedJob(const SlurmClient& slurm, const std::string& id);

/// With its script, from wherever that can still be had.
Result<Submission> submissionOfJob(const SlurmClient& slurm, const OwnedJob& job);
JobAsItStands standingOfJob(const SlurmClient& slurm, const OwnedJob& job, const JobShape& shape);

struct SuccessorJob {
  std::string id;
  /// inquest submitted it, and was stopped before it released it.
  bool awaitsRelease = false;
};

/// The first job of the owner's that carries the mark.
Result<std::optional<SuccessorJob>> markedSuccessor(const SlurmClient& slurm, uid_t owner, const RetryMark& mark);
/// Also one that the controller has forgotten, or with which its owner carries on the same work.
Result<std::optional<SuccessorJob>> successorOfJob(const SlurmClient& slurm, const OwnedJob& job);

}  // namespace inquest
