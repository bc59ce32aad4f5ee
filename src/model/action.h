#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "model/settings.h"

// Taking capacity out and putting it back, on any scheduler.

namespace inquest {

/// What marks a drain as inquest's own.
constexpr std::string_view kReasonPrefix = "inquest:";

/// A node as its scheduler has it.
struct NodeStatus {
  std::string name;
  /// Its partitions.
  std::vector<std::string> pools;
  std::string state;
  /// Drained or down, by anyone.
  bool isOut = false;
  std::string reason;
  std::optional<Instant> since;
  bool rebootPending = false;
  /// When the scheduler's daemon on it last started.
  std::optional<Instant> started;

  bool isOurs() const { return isOut && reason.starts_with(kReasonPrefix); }
  /// Also where NHC drained it at inquest's word.
  bool countsAsHeld() const { return isOurs() || (isOut && reason.starts_with("NHC: inquest:")); }
};

/// Grouped by what carries them out, which `systemOf` relies on.
enum class StepKind : uint8_t {
  kDrain,
  kChangeReason,
  kReboot,
  kResume,
  kTaintDevice,
  kCordon,
  kMoveTaint,
  kUntaintDevice,
  kUncordon,
  kEvict,
  kRestartPod,
  kRepair,
  kReplaceNode,
  kCreate,
  kWithdraw,
  kStart,
  kResize,
  kRequeue,
  kUpdateJob,
  kSubmit,
  kReleaseJob,
  kResumeRun,
  kRestartRun
};
constexpr auto namesOf(StepKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"drain",        "change_reason",  "reboot",      "resume",     "taint_device", "cordon",
       "move_taint",   "untaint_device", "uncordon",    "evict",      "restart_pod",  "repair",
       "replace_node", "create",         "withdraw",    "start",      "resize",       "requeue",
       "update_job",   "submit",         "release_job", "resume_run", "restart_run"});
}

enum class StepSystem : uint8_t { kSlurmNodes, kCapacity, kWorkloads, kSlurmJobs, kPolyaxon };
constexpr StepSystem systemOf(StepKind kind) {
  if (kind <= StepKind::kResume) return StepSystem::kSlurmNodes;
  if (kind <= StepKind::kReplaceNode) return StepSystem::kCapacity;
  if (kind <= StepKind::kResize) return StepSystem::kWorkloads;
  return kind <= StepKind::kReleaseJob ? StepSystem::kSlurmJobs : StepSystem::kPolyaxon;
}

struct Step {
  StepKind kind = StepKind::kDrain;
  std::string node;
  /// What the scheduler will show.
  std::string reason;
  std::string why;
  /// Names the fault and its occurrence.
  std::string key;
  /// An operator overrules the evidence and the limits, but never another's drain.
  bool forced = false;
  /// What it changes, if that is not the node itself: a device, "job/train-r1-4be02", "slurm/4182".
  std::string subject;
  /// Whatever else carrying it out takes. It is stored, so it holds no secret.
  Json data;
  /// The plan goes on if this one is refused or fails.
  bool isOptional = false;
};

enum class StepResult : uint8_t { kPlanned, kObserved, kStarted, kDone, kUnneeded, kRefused, kFailed, kWaiting };
constexpr auto namesOf(StepResult /*tag*/) {
  return std::to_array<std::string_view>(
      {"planned", "observed", "started", "done", "unneeded", "refused", "failed", "waiting"});
}

struct StepOutcome {
  StepResult result = StepResult::kPlanned;
  std::string detail;
};

struct PlannedStep {
  Step step;
  Command command;
  StepOutcome outcome;
};

/// One way in which a resubmission differs from its original. An empty side is absent.
struct Change {
  std::string what;
  std::string from;
  std::string to;
};

struct Plan {
  std::string target;
  std::string summary;
  /// Why policy allows no step.
  std::string refusal;
  bool applied = false;
  std::vector<PlannedStep> steps;
  /// The verdict that it rests on, if it is a run's.
  std::string run;
  int revision = 0;
  std::vector<Change> changes;
  /// Advice, and commands that inquest never runs itself.
  std::vector<std::string> notes;
  /// The target that a retry makes or revives, once that is known.
  std::string followUp;
  /// Policy may propose it, but not carry it out unasked.
  bool needsPerson = false;
};

struct JournalEntry {
  Instant time;
  std::string node;
  /// A step's kind, "silence", "acknowledge" or "notify".
  std::string action;
  StepResult result = StepResult::kDone;
  std::string reason;
  std::string detail;
  std::string key;
  /// "hook", "serve", or a person's login.
  std::string actor;
  std::string subject;
  std::string run;
  int revision = 0;
  std::string incident;
  std::string approver;

  auto operator<=>(const JournalEntry&) const = default;
};

/// Where the steps of plans are written down, before and after each.
class Journal {
 public:
  Journal() = default;
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  virtual ~Journal() = default;

  /// `plan` is as it stands with this entry, for whoever must go on with it after a crash.
  virtual Result<void> note(const JournalEntry& entry, const Plan& plan) = 0;
  /// The oldest first.
  virtual std::vector<JournalEntry> since(Instant time) = 0;
};

struct Silence {
  /// Empty for all checks.
  std::string check;
  Instant until;
  std::string reason;
  std::string actor;
};

/// How far a fault had got when it was seen.
struct Occurrence {
  std::optional<Instant> time;
  uint64_t count = 0;

  bool operator==(const Occurrence&) const = default;
};

/// A drain that the hook watches.
struct Hold {
  /// Of its fault. Empty if only a person may end it.
  std::string key;
  std::string check;
  Cause cause = Cause::kGpuUnhealthy;
  bool transient = false;
  int passes = 0;
  std::optional<Instant> rebootAsked;
  /// The faults that stood at the last check, which a person's resume acknowledges.
  std::map<std::string, Occurrence> seen;
  /// What the scheduler, or NHC, was told.
  std::string reason;

  bool operator==(const Hold&) const = default;
};

/// What the hook carries from one check to the next. Faults are named by their keys.
struct NodeMemory {
  std::map<std::string, int> streaks;
  std::map<std::string, Occurrence> acknowledged;
  std::optional<Hold> hold;
  std::map<std::string, Instant> reboots;
  /// The last thing that was only said, so that it is said once.
  std::string lastRemark;
  std::string boot;

  bool operator==(const NodeMemory&) const = default;
};

class Actuator {
 public:
  Actuator() = default;
  Actuator(const Actuator&) = delete;
  Actuator& operator=(const Actuator&) = delete;
  virtual ~Actuator() = default;

  virtual Result<NodeStatus> lookUp(const std::string& node) const = 0;
  virtual Result<std::vector<NodeStatus>> listNodes() const = 0;
  virtual Command commandFor(const Step& step) const = 0;
  virtual Result<void> perform(const Step& step) const = 0;
};

}  // namespace inquest
