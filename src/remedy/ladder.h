#pragma once

#include <functional>

#include "model/settings.h"
#include "remedy/fitting.h"

namespace inquest {

/// A GPU type as the cluster has it.
struct GpuOffer {
  std::string type;
  /// The node label that names it.
  std::string label;
  std::optional<int64_t> memory;
  /// A node has enough of them free, or an autoscaler can make one.
  bool isAvailable = false;
};

/// Why a workload is not scheduled, and what the cluster could give it.
struct WaitFacts {
  Duration waited{};
  bool isScalingUp = false;
  /// Kueue decides when it starts.
  bool isQueued = false;
  /// Of its pods.
  size_t scheduled = 0;
  /// One of its pods has had a node.
  bool hasRun = false;
  std::optional<int64_t> requestedMemory;
  std::vector<GpuOffer> offers;
  /// The changes to a selector or to the tolerations that would let it onto a node.
  std::vector<std::string> placementChanges;
};

/// Of the recipe's last run that did not run out. It is asked only if that rung can help.
using PeakMemory = std::function<std::optional<int64_t>()>;

/// The next rung after those that the lineage has tried. `isForced` does not wait.
RetryDecision decideRung(Cause cause, const WaitFacts& wait, const RetrySubject& subject, const PeakMemory& peak,
                         const Settings& settings, bool isForced);

/// One that says a node or a device is unfit, or is being taken away.
bool isHealthTaint(std::string_view key);

}  // namespace inquest
