#pragma once

#include <optional>
#include <string>
#include <vector>

#include "slurm/slurm_client.h"

namespace inquest {

/// One try of a job, from the accounting and from the controller.
struct JobAttempt {
  /// "4182", or "4182_3" for a task of an array.
  std::string id;
  /// The plain number.
  std::string rawId;
  int restarts = 0;
  std::string name;
  std::string user;
  uid_t uid = 0;
  std::string cluster;
  std::string state;
  std::string exitCode;
  std::optional<Instant> submit;
  std::optional<Instant> start;
  std::optional<Instant> end;
  std::vector<std::string> nodes;
  /// Those that it went on without, as a --no-kill job does.
  std::vector<std::string> lostNodes;
  std::string workDir;
  std::string submitLine;
  std::string account;
  /// Nothing where the accounting does not count them.
  std::optional<int64_t> gpus;
  /// A step failed, whatever the script's own status.
  bool hasFailedStep = false;

  /// Its rows and its steps', as `sacct -P` prints them; empty without accounting.
  std::string accounting;
  /// `scontrol show job`, while the controller remembers it.
  std::string record;
  /// The accounting has its end, and so says all that the record could.
  bool isSettled = false;

  bool failed() const;
  bool isRunning() const { return state == "RUNNING"; }
  /// It waits or runs, or will again.
  bool isLive() const;
};

/// The attempts of one job or task, the first first.
using JobAttempts = std::vector<JobAttempt>;

/// By "4182" or "4182_3". An array's number gives each of its tasks. What could not be asked goes into `problems`.
std::vector<JobAttempts> findJobs(const SlurmClient& slurm, const std::string& id, std::vector<std::string>& problems);

/// One user's jobs since a time, the latest first. From the controller's memory where there is no accounting.
Result<std::vector<JobAttempts>> listJobs(const SlurmClient& slurm, const std::string& user, Duration since);

/// Every user's, from the accounting alone. Both times are counted back from now.
Result<std::vector<JobAttempts>> listAllJobs(const SlurmClient& slurm, Duration since, Duration until = {});

/// Adds the controller's record to a job from `listJobs`.
void addControllersRecord(const SlurmClient& slurm, JobAttempts& job);

/// For a job that the accounting does not know. Empty if the controller does not answer.
std::string clusterName(const SlurmClient& slurm);

/// Why any of the attempt's nodes was out of service during or after it, as lines of `scontrol -o show node`.
std::string nodeReasonsFor(const SlurmClient& slurm, const JobAttempt& attempt);

/// From `scontrol show job`, which for an array's own number lists its other tasks too.
JobAttempt attemptWithRawId(std::string_view records, const std::string& rawId);

}  // namespace inquest
