#include "readers/slurm/job_record.h"

#include <fmt/format.h>

#include "base/cursor.h"
#include "readers/slurm/pending_reason.h"

namespace inquest {
namespace {

struct SlurmStateMeaning {
  std::string_view name;
  std::string_view abbreviation;
  RunState state = RunState::kUnknown;
  /// For a state that says why the job ended.
  std::string_view rule;
};

constexpr auto kSlurmStates = std::to_array<SlurmStateMeaning>({
    {"COMPLETED", "CD", RunState::kSucceeded, ""},
    {"FAILED", "F", RunState::kFailed, ""},
    {"RUNNING", "R", RunState::kRunning, ""},
    {"PENDING", "PD", RunState::kPending, ""},
    {"CANCELLED", "CA", RunState::kCancelled, "slurm.cancelled"},
    {"TIMEOUT", "TO", RunState::kFailed, "slurm.time_limit"},
    {"DEADLINE", "DL", RunState::kFailed, "slurm.time_limit"},
    {"OUT_OF_MEMORY", "OOM", RunState::kFailed, "slurm.oom"},
    {"NODE_FAIL", "NF", RunState::kFailed, "slurm.node_failure"},
    {"BOOT_FAIL", "BF", RunState::kFailed, "slurm.boot_failed"},
    {"PREEMPTED", "PR", RunState::kFailed, "slurm.preempted"},
    {"REQUEUED", "RQ", RunState::kFailed, "slurm.requeued"},
    {"REQUEUE_HOLD", "RH", RunState::kPending, ""},
    {"EXPEDITING", "PD", RunState::kPending, ""},
    {"REQUEUE_FED", "RF", RunState::kPending, ""},
    {"RESV_DEL_HOLD", "RD", RunState::kPending, ""},
    {"SPECIAL_EXIT", "SE", RunState::kFailed, ""},
    {"CONFIGURING", "CF", RunState::kPending, ""},
    {"COMPLETING", "CG", RunState::kUnknown, ""},
    {"STAGE_OUT", "SO", RunState::kUnknown, ""},
    {"SUSPENDED", "S", RunState::kRunning, ""},
    {"STOPPED", "ST", RunState::kRunning, ""},
    {"SIGNALING", "SI", RunState::kRunning, ""},
    {"RESIZING", "RS", RunState::kRunning, ""},
    {"REVOKED", "RV", RunState::kUnknown, ""},
});

SlurmStateMeaning meaningOfSlurmState(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" +"));
  const bool cut = word.size() >= 4;
  for (const SlurmStateMeaning& meaning : kSlurmStates) {
    if (word == meaning.abbreviation || (cut && meaning.name.starts_with(word))) return meaning;
  }
  return {};
}

struct SlurmExit {
  int status = 0;
  int signal = 0;
};

SlurmExit slurmExitOf(const SlurmOutcome& outcome) {
  SlurmExit exit;
  Cursor cursor(outcome.exitCode);
  if (cursor.takeNumber(exit.status) && cursor.take(':')) cursor.takeNumber(exit.signal);
  // A shell reports its child's signal as 128 more.
  if (exit.signal == 0 && isOneOf(outcome.exitCode, {"132:0", "134:0", "135:0", "136:0", "137:0", "139:0", "143:0"}))
    exit.signal = exit.status - 128;
  return exit;
}

constexpr std::string_view kSlurmPlainFailure = "slurm.task_failed";

/// How the process itself ended; empty if nothing shows that it failed.
std::string_view ruleForSlurmExit(const SlurmOutcome& outcome) {
  const std::string_view state = slurmJobState(outcome.state);
  if (state == "OUT_OF_MEMORY") return "slurm.oom";
  const SlurmExit exit = slurmExitOf(outcome);
  // Linux's numbers, whatever system reads the record.
  switch (exit.signal) {
    case 0: return exit.status != 0 || state == "FAILED" ? kSlurmPlainFailure : std::string_view();
    case 4:
    case 7:
    case 8:
    case 11: return "slurm.task_crashed";
    case 6: return "slurm.task_aborted";
    case 53: return "slurm.script_not_started";
    case 125: return "slurm.oom";
    default: return "slurm.task_killed";
  }
}

/// The last step that srun started, else the script. The extern step only holds the allocation.
const SlurmStep* lastRealStep(const SlurmJob& job) {
  const SlurmStep* last = nullptr;
  for (const SlurmStep& step : job.steps) {
    if (step.name != "extern" && (last == nullptr || step.name != "batch")) last = &step;
  }
  return last;
}

class SlurmJobWriter {
 public:
  SlurmJobWriter(const SlurmJob& job, Workload& workload, Notes& notes)
      : job_(job), workload_(workload), notes_(notes) {}

  void addWait() {
    const std::string reason = job_.reason.empty() ? std::string() : fmt::format(" Reason={}", job_.reason);
    const std::string text = fmt::format("JobId={} State={}{}", job_.id, job_.outcome.state, reason);
    add(ruleForPendingReason(job_.reason), {job_.outcome.line, text}).fields["reason"] = job_.reason;
  }

  void addEnding(const SlurmStateMeaning& meaning) {
    const SlurmStep* last = lastRealStep(job_);
    if (!meaning.rule.empty()) {
      // Other failures of steps follow from the ending, but this one came first and left the job to hang.
      if (last != nullptr && meaning.rule != "slurm.oom" && ruleForSlurmExit(last->outcome) == "slurm.oom")
        addOutcome("slurm.oom", last);
      addOutcome(meaning.rule, nullptr);
      return;
    }
    const SlurmStep* step = tellingStep(meaning, last);
    const std::string_view rule = ruleForSlurmExit(step == nullptr ? job_.outcome : step->outcome);
    if (rule.empty()) return;
    workload_.state = RunState::kFailed;
    addOutcome(rule, step);
  }

 private:
  /// The step that says more about the failure than the job's own row, if there is one.
  const SlurmStep* tellingStep(const SlurmStateMeaning& meaning, const SlurmStep* last) const {
    const auto weightOf = [](const SlurmOutcome& outcome) {
      const std::string_view rule = ruleForSlurmExit(outcome);
      if (rule.empty()) return 0;
      if (rule == kSlurmPlainFailure) return 1;
      return rule == "slurm.oom" ? 3 : 2;
    };
    const SlurmStep* best = nullptr;
    int most = weightOf(job_.outcome);
    for (const SlurmStep& step : job_.steps) {
      const bool counts = &step == last || (step.name == "batch" && meaning.state == RunState::kFailed);
      if (!counts || weightOf(step.outcome) <= most) continue;
      best = &step;
      most = weightOf(step.outcome);
    }
    return best;
  }

  void addOutcome(std::string_view rule, const SlurmStep* step) {
    const SlurmOutcome& outcome = step == nullptr ? job_.outcome : step->outcome;
    Statement statement{outcome.line, {}, outcome.end.known() ? outcome.end : workload_.end};
    statement.text =
        step == nullptr ? fmt::format("JobId={}", job_.id) : fmt::format("StepId={}.{}", job_.id, step->name);
    statement.text += fmt::format(" State={}", outcome.state);
    if (!outcome.exitCode.empty()) statement.text += fmt::format(" ExitCode={}", outcome.exitCode);
    if (rule == "slurm.node_failure" && expandHostList(job_.failedNode, 1) && job_.failedNode != "None") {
      statement.node = job_.failedNode;
      statement.text += fmt::format(" FailedNode={}", job_.failedNode);
    } else if (rule == "slurm.node_failure" && workload_.nodes.size() == 1) {
      statement.node = workload_.nodes.front();
    }
    Observation& seen = add(rule, std::move(statement));
    if (const int status = slurmExitOf(outcome).status; status != 0) seen.fields["exit_code"] = std::to_string(status);
  }

  Observation& add(std::string_view rule, Statement statement) {
    Observation& seen = notes_.addEvent(workload_, rule, std::move(statement));
    if (!job_.id.empty()) seen.fields["job"] = job_.id;
    return seen;
  }

  const SlurmJob& job_;
  Workload& workload_;
  Notes& notes_;
};

}  // namespace

std::string_view slurmJobState(std::string_view text) { return meaningOfSlurmState(text).name; }

std::string slurmJobId(std::string_view text) {
  Cursor cursor(text);
  std::string id(cursor.takeWhile(isDigit));
  if (id.empty() || cursor.atEnd()) return id;
  if (cursor.take("_[")) return id;
  const bool isTask = cursor.take('_');
  if (!isTask && !cursor.take('+')) return {};
  const std::string_view number = cursor.takeWhile(isDigit);
  cursor.take('+');
  if (!cursor.atEnd()) return {};
  return isTask && !number.empty() ? fmt::format("{}_{}", id, number) : id;
}

void addSlurmJob(const SlurmJob& job, HostLists& hosts, Notes& notes) {
  const SlurmStateMeaning meaning = meaningOfSlurmState(job.outcome.state);
  const SlurmStep* last = lastRealStep(job);
  if (meaning.name.empty() && last == nullptr) return;
  const SlurmOutcome& outcome = meaning.name.empty() ? last->outcome : job.outcome;

  Workload& workload = notes.addWorkload(Scheduler::kSlurm, job.id, outcome.line);
  workload.user = job.user;
  workload.cluster = job.cluster;
  workload.state = meaning.state;
  if (job.restarts && *job.restarts >= 0 && *job.restarts <= UINT16_MAX)
    workload.attempt = static_cast<int>(*job.restarts);
  SlurmJobWriter writer(job, workload, notes);
  // The times of a job that waits, and the end of one that runs, are only plans.
  if (meaning.state == RunState::kPending) {
    writer.addWait();
    return;
  }
  workload.start = outcome.start;
  workload.nodes = hosts.expand(outcome.nodes, outcome.line);
  if (meaning.state == RunState::kRunning) return;
  workload.end = outcome.end;
  writer.addEnding(meaning);
}

}  // namespace inquest
