#pragma once

#include <sys/types.h>

#include <memory>
#include <span>

#include "model/settings.h"
#include "model/usage.h"

namespace inquest {

/// A run's share of this node.
struct SampleTarget {
  /// The same from one sample to the next.
  std::string id;
  /// Its processes are these and their descendants, or else those in the control groups of the pod with `podUid`.
  std::vector<pid_t> roots;
  std::string podUid;
  std::string space;
  std::string pod;
  /// Set for a wrapper of one rank.
  int rank = -1;
  /// By process, as the Python client names them.
  std::map<pid_t, int> ranks;
  /// The sampler runs inside the run, so it sees what the run sees: CUDA_VISIBLE_DEVICES and its like apply.
  bool isInside = false;
  /// A scheduler started it, so its control group, if it has one, holds nothing else.
  bool isScheduled = false;
  /// What the scheduler gave it, each by UUID, PCI address or DRA name.
  std::vector<Device> given;
  /// For where no control group says.
  std::optional<double> memoryLimit;
  std::optional<double> cpuLimit;
};

struct XidEvent {
  Instant time;
  uint32_t code = 0;
  Device device;
};

struct UsageSample {
  std::vector<std::pair<SeriesKey, double>> readings;
  std::vector<Absence> absent;
  std::vector<UsedDevice> devices;
  /// On its devices, since the last sample.
  std::vector<XidEvent> xids;
  std::vector<pid_t> processes;
};

/// Measures GPUs, TPUs, the host and each run's processes. The driver is asked in a child, so it can neither hang nor
/// crash this process, and is let go when there is no target.
class NodeSampler {
 public:
  explicit NodeSampler(const Settings& settings);
  NodeSampler(const NodeSampler&) = delete;
  NodeSampler& operator=(const NodeSampler&) = delete;
  ~NodeSampler();

  /// One for each target. A rate first appears in the second sample.
  std::vector<UsageSample> sample(std::span<const SampleTarget> targets, Instant now);

 private:
  struct Sources;
  std::unique_ptr<Sources> sources_;
};

}  // namespace inquest
