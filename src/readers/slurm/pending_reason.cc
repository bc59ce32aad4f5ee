#include "readers/slurm/pending_reason.h"

#include "base/text.h"

namespace inquest {

std::string_view ruleForPendingReason(std::string_view reason) {
  // scontrol writes the blanks of a reason as underscores.
  std::string text = lowerCased(reason);
  std::ranges::replace(text, '_', ' ');

  if (startsWithAny(text, {"invalidaccount", "invalidqos", "accountnotallowed", "qosnotallowed"}) ||
      containsAny(text, {"not permitted", "not in group permitted"})) {
    return "slurm.pending.denied";
  }
  if (text.starts_with("maxmemperlimit")) return "slurm.pending.memory";
  if (startsWithAny(text, {"assoc", "qos", "max", "accountingpolicy"})) {
    const bool ofOneJob = containsAny(text, {"perjob", "pernode", "qosmin"});
    return ofOneJob ? "slurm.pending.job_limit" : "slurm.pending.usage_limit";
  }
  if (startsWithAny(text, {"partitiontimelimit", "partitionnodelimit"})) return "slurm.pending.partition_limit";
  if (startsWithAny(text, {"partitiondown", "partitioninactive"})) return "slurm.pending.partition_closed";
  if (startsWithAny(text, {"badconstraints", "partitionconfig"})) return "slurm.pending.constraints";
  if (contains(text, "reserved for maint")) return "slurm.pending.maintenance";
  if (text.starts_with("nodes required for job") || contains(text, "may be reserved"))
    return "slurm.pending.nodes_busy";
  if (startsWithAny(text, {"reqnodenotavail", "nodedown"})) return "slurm.pending.nodes_down";
  if (containsAny(text, {"launch fail", "env retrieval fail", "joblaunchfailure", "jobholdmaxrequeue"}))
    return "slurm.pending.launch_failed";
  if (text.starts_with("dependencynever")) return "slurm.pending.dependency_failed";
  if (text.starts_with("dependency")) return "slurm.pending.dependency";
  if (containsAny(text, {"held", "reservationdeleted", "reservationinvalid"}) ||
      (text.starts_with("reservation ") && containsAny(text, {" was deleted", " is invalid"})))
    return "slurm.pending.held";
  return "slurm.pending.queued";
}

}  // namespace inquest
