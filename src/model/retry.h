#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/evidence.h"

// Resubmitting a run, on any scheduler. docs/retry.md gives the declaration's form.
namespace inquest {

/// Where a program takes a value: one of the first two.
struct Knob {
  std::string argument;
  std::string variable;
  /// What the program uses when it is not given.
  std::optional<int64_t> usual;
  int64_t least = 1;
  /// For a switch or a destination: what to give it. Empty for an argument that takes none.
  std::string value;

  const std::string& name() const { return argument.empty() ? variable : argument; }
};

struct GpuType {
  std::string name;
  /// Of one GPU.
  std::optional<int64_t> memory;
};

/// What a workload's owner allows to be changed.
struct Declaration {
  std::string container;
  std::optional<Knob> batchSize;
  std::optional<Knob> accumulation;
  std::optional<Knob> parallelism;
  std::optional<Knob> processes;
  std::optional<Knob> gradientCheckpointing;
  std::optional<Knob> resume;
  /// The program finds its latest checkpoint by itself.
  bool resumesByItself = false;
  std::optional<Knob> checkpointDestination;
  std::string checkpointVolume;
  std::vector<GpuType> gpuTypes;
  bool allowsLessMemory = false;
  std::optional<int64_t> mostMemory;
  bool allowsOneGpu = false;
};

struct Program {
  /// Its command and arguments. A word may be a whole shell script.
  std::vector<std::string> words;
  Fields variables;
};

struct KnobSetting {
  Knob knob;
  std::string value;
};

/// How a resubmission differs. All that is empty stays as it was.
struct Adaptation {
  std::vector<KnobSetting> settings;
  std::vector<std::string> avoidedNodes;
  /// Of the main container, or of a Slurm job on each node.
  std::optional<int64_t> memory;
  std::optional<int64_t> gpus;
  std::string gpuType;
  /// The node label that has the type.
  std::string gpuLabel;
  std::string droppedVolume;
  std::string resizedClaim;
  int64_t resizedBytes = 0;
  /// Of the scheduling ladder; 0 for the retry of a failure.
  int rung = 0;
};

/// All that is compared of two attempts. It holds no text of any log.
struct AttemptFacts {
  std::string id;
  int number = 0;
  RunState state = RunState::kUnknown;
  Cause cause = Cause::kHealthy;
  bool isConfirmed = false;
  std::string rule;
  /// A hash of the first error that the program printed, without its numbers.
  std::string symptom;
  std::string suspectNode;
  /// A UUID, or failing that the node with a PCI address or a DRA name.
  std::string suspectDevice;
  std::vector<std::string> nodes;
  std::vector<std::string> devices;
  std::optional<int64_t> firstStep;
  std::optional<int64_t> lastStep;
  bool hasCheckpoint = false;
  std::optional<int64_t> checkpointStep;
  std::optional<double> stepSeconds;
  std::optional<Instant> start;
  std::optional<Instant> end;
};

/// What a resubmission carries of those before it.
struct Lineage {
  /// The first of them, as a target.
  std::string origin;
  /// The one just before, as a target.
  std::string previous;
  /// Retries of failures so far; rungs are not counted.
  int retries = 0;
  int rung = 0;
  /// The rungs so far, in words.
  std::vector<std::string> tried;
  /// The last attempt that failed.
  std::optional<AttemptFacts> failed;
};

struct MountedClaim {
  std::string volume;
  std::string claim;
  std::string path;
  std::optional<int64_t> bytes;
  /// Nothing if its class cannot be read.
  std::optional<bool> isExpandable;
};

/// A workload, as far as planning its resubmission needs it.
struct RetrySubject {
  Scheduler scheduler = Scheduler::kKubernetes;
  /// "job/train", "slurm/4182".
  std::string target;
  /// Its namespace or partition.
  std::string space;
  std::string user;
  std::optional<Declaration> declaration;
  Program program;
  std::optional<int64_t> memory;
  /// The most that any node which it may use could give it.
  std::optional<int64_t> mostMemory;
  /// Of each pod or node.
  int64_t gpus = 0;
  bool takesGpusByClaim = false;
  int64_t workers = 1;
  std::string gpuType;
  std::vector<MountedClaim> claims;
  Lineage lineage;
  /// Why it may still run or be restarted by its scheduler; empty if it has surely ended.
  std::string stillAlive;
  /// Why its scheduler's last word speaks against a retry, whatever failed before.
  std::string notWanted;
  /// The resubmission that has already been made of it, as a target.
  std::string successor;
};

enum class RecoveryOutcome : uint8_t { kRecovered, kFailedSameWay, kFailedOtherwise, kUnverified };
constexpr auto namesOf(RecoveryOutcome /*tag*/) {
  return std::to_array<std::string_view>({"recovered", "failed_same_way", "failed_otherwise", "unverified"});
}

struct RecoveryCheck {
  /// Nothing if it cannot be told, or does not apply.
  std::optional<bool> passed;
  std::string detail;
};

struct Recovery {
  RecoveryOutcome outcome = RecoveryOutcome::kUnverified;
  /// No later look can change it.
  bool isFinal = false;
  std::string summary;
  std::string followUp;
  std::string failed;
  RecoveryCheck placement;
  RecoveryCheck resumption;
  RecoveryCheck progress;
  /// "program", "device" or nothing.
  std::string pointsAt;
  std::vector<std::string> nodes;
  std::vector<std::string> devices;
  /// From the failure until the follow-up was back at the same step.
  std::optional<Duration> timeLost;
};

}  // namespace inquest
