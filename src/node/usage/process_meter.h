#pragma once

#include <array>

#include "node/usage/process_table.h"
#include "node/usage/run_totals.h"

namespace inquest {

/// Sums over a changing set of processes, so that the totals only grow and count each process once.
class ProcessMeter {
 public:
  /// Nothing if none of them runs.
  std::optional<RunTotals> read(const SystemTree& tree, const std::vector<pid_t>& pids);

 private:
  /// Children's CPU seconds, bytes read and bytes written. A parent's grow by all that a child used when it waits for
  /// it.
  using Inherited = std::array<double, 3>;

  struct Member {
    ProcessStat stat;
    Inherited counts{};
    /// Counted already, for children that have ended. It may reach `counts` one reading late.
    Inherited counted{};
  };
  using Members = std::map<pid_t, Member>;

  void passOnTheEnded(Members& living) const;
  void addGrowth(const Member& before, Member& after);

  Members members_;
  double cpuSeconds_ = 0;
  Inherited totals_{};
};

}  // namespace inquest
