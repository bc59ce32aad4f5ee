#pragma once

#include <map>
#include <mutex>

#include "investigate/kubernetes/run_logs.h"

namespace inquest {

/// What one look of a watch leaves for the next, so that the last still has what the cluster has erased.
class WatchMemory final : public LogKeeper {
 public:
  std::optional<Kept> find(const LogName& name) const override;
  void keep(const LogName& name, const Kept& log) override;

  /// Adds what earlier looks saw. It fails only if they saw nothing either.
  ApiResult<WorkloadObjects> complete(ApiResult<WorkloadObjects> found, Instant now) const;
  void remember(const WorkloadObjects& objects) { last_ = objects; }

  std::unique_ptr<Cluster> cluster;
  JsonArray volumes;
  /// For Slurm, whose output has no times that can be relied on.
  std::optional<Instant> quietSince;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Kept> logs_;
  std::optional<WorkloadObjects> last_;
};

}  // namespace inquest
