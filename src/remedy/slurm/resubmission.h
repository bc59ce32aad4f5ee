#pragma once

#include "model/action.h"
#include "remedy/slurm/retry_mark.h"
#include "remedy/slurm/submission.h"

namespace inquest {

/// What the job has now, which after a requeue may be more than it was submitted with.
struct JobAsItStands {
  /// "4182" or "4182_3".
  std::string id;
  std::string name;
  std::string workDir;
  int64_t nodes = 1;
  std::vector<std::string> excludedNodes;
  /// Of each node.
  std::optional<int64_t> memory;
  bool wasRequeued = false;
  Fields environment;
};

struct Resubmission {
  /// sbatch's, for a job that starts held.
  std::vector<std::string> arguments;
  /// For its standard input.
  std::string script;
  /// For its environment, which would otherwise overrule --export.
  Fields variables;
  std::vector<Change> changes;
};

Result<Resubmission> resubmissionOf(const Submission& submission, const JobAsItStands& job,
                                    const Adaptation& adaptation, const Lineage& lineage, const RetryMark& mark);

/// Those of the exclusions and the memory, which a requeue can make too.
std::vector<Change> placementChanges(const JobAsItStands& job, const Adaptation& adaptation);

/// Sorted, each once.
std::vector<std::string> unionOfNodes(std::vector<std::string> some, const std::vector<std::string>& more);
bool namesAnyNode(std::string_view hostList, const std::vector<std::string>& nodes);
int64_t wholeMebibytes(int64_t bytes);

}  // namespace inquest
