#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/device.h"
#include "model/flight_record.h"
#include "model/gap.h"
#include "model/look.h"
#include "model/observation.h"
#include "model/usage.h"

// What the readers make of the artifacts, and all that a diagnosis sees.

namespace inquest {

enum class RunState : uint8_t { kPending, kRunning, kFailed, kCancelled, kSucceeded, kUnknown };
constexpr auto namesOf(RunState /*tag*/) {
  return std::to_array<std::string_view>({"pending", "running", "failed", "cancelled", "succeeded", "unknown"});
}

enum class DeviceHealth : uint8_t { kUnhealthy, kHealthy, kUnknown };
constexpr auto namesOf(DeviceHealth /*tag*/) {
  return std::to_array<std::string_view>({"unhealthy", "healthy", "unknown"});
}

struct Checkpoint {
  std::optional<int64_t> step;
  std::string path;
  Citation at;
};

/// Names that one line gave to one process.
struct Placement {
  Subject who;
  Device device;
  /// The size of the group in which `who.rank` counts, if that may be less than the whole run.
  std::optional<int> groupSize;
};

struct Progress {
  std::optional<int64_t> firstStep;
  std::optional<int64_t> lastStep;
  /// The epoch, if `lastStep` counts from its start.
  std::optional<double> stepsEpoch;
  /// Between two reports that have times.
  Duration longestPause{};
  std::optional<double> lastLoss;
  std::optional<double> stepSeconds;
  /// The last one known to be complete.
  std::optional<Checkpoint> checkpoint;
  /// The last report of an advance.
  uint64_t line = 0;
  LogTime time;
  /// In the points of `Advance`.
  uint64_t advance = 0;
  /// The last report was of the last planned step.
  bool reachedTotal = false;
};

/// The part of a log that one attempt wrote.
struct Segment {
  /// A launcher announced this attempt; otherwise it is inferred from a fresh start after a failure.
  bool announced = false;
  std::vector<Observation> observations;
  std::vector<Placement> placements;
  std::optional<int> worldSize;
  Progress progress;
  LogTime firstTime;
  LogTime lastTime;
  uint64_t lastLine = 0;
};

/// A device that a tool or the cluster lists.
struct DeviceSighting {
  /// Empty if the document does not say.
  std::string node;
  Device device;
  /// Its health was read, and was good. A fault is an observation instead.
  bool healthy = false;
  /// Of its DRA pool: a later one replaces the whole pool.
  int64_t generation = 0;
  uint64_t line = 0;
  /// No other slice holds part of its pool.
  bool listsWholePool = false;
};

/// What a pod's status says of one of its devices.
struct HealthReport {
  /// "nvidia.com/gpu", or "claim:gpus".
  std::string resource;
  std::string id;
  DeviceHealth health = DeviceHealth::kUnknown;
  std::string message;
  uint64_t line = 0;
};

/// A scheduler's record of one job or one pod.
struct Workload {
  Scheduler scheduler = Scheduler::kSlurm;
  /// The job id, as in its output's file name ("4182", "4182_3"); for a pod, its owner's name or else its own.
  std::string id;
  std::string cluster;
  std::string user;
  RunState state = RunState::kUnknown;
  std::optional<int> attempt;
  LogTime start;
  LogTime end;
  std::vector<std::string> nodes;
  /// What the scheduler says happened to it, in `segment.observations`.
  Segment segment;
  uint64_t line = 0;

  /// What it held, where a record made on the node says.
  std::vector<DeviceSighting> devices;

  // For a pod.
  std::string pod;
  std::string space;
  std::string uid;
  std::string image;
  std::string modelRevision;
  bool wasScheduled = false;
  bool hasStarted = false;
  LogTime created;
  int64_t restarts = 0;
  /// Why a container has not started, such as "ContainerCreating".
  std::string waitingFor;
  /// It asks for a GPU as an extended resource.
  bool asksForGpu = false;
  std::vector<std::string> claims;
  std::vector<HealthReport> health;
};

/// A ResourceClaim that holds devices.
struct Claim {
  std::string name;
  std::string space;
  std::string uid;
  std::vector<std::string> podUids;
  std::vector<DraName> devices;
  uint64_t line = 0;
};

/// A monitor's word that a pod held a device.
struct PodDevice {
  std::string space;
  std::string pod;
  Device device;
  Instant from;
  Instant to;
};

/// Whose words a file holds, where the collector's name for it says.
enum class Writer : uint8_t { kUnknown, kContainer, kPreviousContainer, kWellDaemon, kNodeTool };

/// One file, or one entry of an archive.
struct Log {
  std::string source;
  /// What the path says of whose log this is.
  Subject owner;
  std::optional<int> attempt;
  std::string jobId;
  std::optional<Scheduler> scheduler;
  Writer writer = Writer::kUnknown;

  /// Never empty.
  std::vector<Segment> segments;
  /// What the kernel, a daemon or a tool said of a node or its devices.
  std::vector<Observation> ofNode;
  std::vector<DeviceSighting> devices;
  std::vector<Workload> workloads;
  std::vector<Claim> claims;
  std::vector<PodDevice> podDevices;
  std::optional<FlightRecord> flight;
  std::optional<Look> look;
  std::optional<Usage> usage;
  std::vector<TimelineEntry> context;
  std::vector<WaitNote> waits;
  /// Whether nodes exist that could hold a job that waits.
  std::optional<Note> capacity;
  /// What other runs say of this one's failure.
  std::vector<Note> precedents;
  /// Lines from the kernel were seen, whether or not a rule knew them.
  bool hasKernelLines = false;
  /// A time with its year, and one with its offset from UTC, to place the times that lack them.
  LogTime datedTime;
  LogTime zonedTime;
  /// It was read as a whole document, and not line by line.
  bool isDocument = false;
  /// The lines at which the text turns to another node, as in `kubectl describe nodes`.
  std::vector<std::pair<uint64_t, std::string>> sections;

  /// It holds a program's own progress or errors.
  bool showsRun() const;
  bool isContainers() const { return writer == Writer::kContainer || writer == Writer::kPreviousContainer; }
  std::string nodeAt(uint64_t line) const;
};

struct Evidence {
  std::vector<Log> logs;
  std::vector<Gap> gaps;
};

}  // namespace inquest
