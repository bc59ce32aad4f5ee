#include "diagnosis/missing_evidence.h"

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/live_run.h"

namespace inquest {

void addMissingEvidence(Report& report, std::span<const Log* const> logs, bool hasKernelLines) {
  const Verdict& verdict = report.verdict;
  const Cause cause = verdict.cause;
  const bool kernelWouldTell = domainOf(cause) == Domain::kHardware || cause == Cause::kDeviceError ||
                               cause == Cause::kKilled || cause == Cause::kCollectiveTimeout ||
                               cause == Cause::kStalled;
  const Log* looked = lookAmong(logs);
  if (kernelWouldTell && !hasKernelLines && looked != nullptr && !looked->look->probeCommand.empty()) {
    report.gaps.push_back({"The kernel log of " + (verdict.node.empty() ? "the run's nodes" : verdict.node),
                           "it shows GPU faults and out-of-memory kills; an operator can read it with a probe",
                           looked->look->probeCommand});
  } else if (kernelWouldTell && !hasKernelLines) {
    report.gaps.push_back({"The kernel log of " + (verdict.node.empty() ? "the run's nodes" : verdict.node),
                           "it shows GPU faults and out-of-memory kills; save it there, and diagnose both files",
                           fmt::format("dmesg --time-format iso > {}",
                                       verdict.node.empty() ? "dmesg-$(hostname -s).txt"
                                                            : shellQuoted("dmesg-" + verdict.node + ".txt"))});
  }
  if (cause == Cause::kNoEvidence) {
    report.gaps.push_back(
        {"The error output of " + (verdict.rank ? fmt::format("rank {}", *verdict.rank) : "the process that failed"),
         "it is not in these files: look for a separate stderr file, a folder of logs by rank, or another node's log",
         {}});
  }
  if (logs.size() == 1 && !report.run.lastStep &&
      (logs.front()->source.ends_with(".err") || contains(logs.front()->source, "stderr"))) {
    report.gaps.push_back({"The run's standard output", "progress and checkpoints are usually there", {}});
  }
  if (cause == Cause::kHealthy && report.run.state == RunState::kUnknown && report.run.scheduler == Scheduler::kSlurm &&
      !report.run.id.empty()) {
    report.gaps.push_back(
        {"How the job ended", "only the scheduler knows",
         fmt::format("sacct -j {} --format=JobID,State%20,ExitCode,Elapsed", shellQuoted(report.run.id))});
  }
}

}  // namespace inquest
