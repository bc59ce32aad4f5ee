#pragma once

#include <span>

#include "investigate/gather.h"
#include "kubernetes/pod_logs.h"
#include "kubernetes/workload.h"

namespace inquest {

/// Holds logs for the time when the cluster no longer does. Any thread may call it.
class LogKeeper {
 public:
  struct Kept {
    std::string text;
    /// Its container had ended, so the cluster has no more of it.
    bool isWhole = false;
  };

  LogKeeper() = default;
  LogKeeper(const LogKeeper&) = delete;
  LogKeeper& operator=(const LogKeeper&) = delete;
  virtual ~LogKeeper() = default;

  virtual std::optional<Kept> find(const LogName& name) const = 0;
  virtual void keep(const LogName& name, const Kept& log) = 0;
};

/// Keeps what was served together with what was kept of its earlier part, and gives both.
std::string keepLog(LogKeeper& keeper, const LogName& name, std::string served, const LogLimits& limits);

struct LogBudget {
  size_t bytes = size_t{512} << 20U;
  /// Only the ends of a few logs, to see whether a run still moves.
  bool isGlance = false;
};

/// The pods' logs, read in parallel: from the cluster, else the keeper, else Loki. The first pods to fail are read
/// whole, and of a large run's others the last 2,000 lines.
Sources fetchRunLogs(const ApiClient& api, std::span<const PodRecord> pods, std::span<const Json> nodes,
                     LogBudget budget, LogKeeper* keeper, const Settings& settings);

}  // namespace inquest
