#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/evidence.h"
#include "slurm/jobs.h"

// What it takes to run a job again. Each question is about one job, and has at most one field that a user wrote, so
// that no text of theirs can pass for another field.
namespace inquest {

/// A job as the controller has it.
struct QueuedJob {
  std::string id;
  uid_t uid = 0;
  std::string state;
  std::string reason;
  /// It is at priority 0.
  bool isHeld = false;
  std::string comment;
};

/// Nothing if the controller has forgotten it.
Result<std::optional<QueuedJob>> queuedJob(const SlurmClient& slurm, const std::string& id);
/// Of the latest attempt. Empty if the accounting does not have it.
std::string accountedField(const SlurmClient& slurm, const std::string& id, std::string_view field);

/// From the controller, else from the accounting. Empty if neither has it.
std::string batchScriptOf(const SlurmClient& slurm, const JobAttempt& attempt);
/// Empty unless the accounting keeps it. Slurm's own variables are left out.
Fields storedEnvironmentOf(const SlurmClient& slurm, const JobAttempt& attempt);

struct JobShape {
  std::string partition;
  int64_t nodes = 1;
  /// Of each node.
  int64_t gpus = 0;
  std::optional<int64_t> memory;
};

JobShape shapeOfJob(const SlurmClient& slurm, const JobAttempt& attempt);
std::optional<int64_t> largestMemoryIn(const SlurmClient& slurm, const std::string& partition);
/// Each once, and none if Slurm does not say.
std::vector<std::string> nodesOfPartition(const SlurmClient& slurm, const std::string& partition);

struct ListedJob {
  std::string id;
  std::string text;
};

/// A user's jobs in the controller's memory, with their comments, the first first. An id may be a forgery of theirs.
Result<std::vector<ListedJob>> commentsOfUser(const SlurmClient& slurm, uid_t user);

}  // namespace inquest
