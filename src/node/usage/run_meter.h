#pragma once

#include "node/usage/control_group.h"
#include "node/usage/gauges.h"
#include "node/usage/process_meter.h"

namespace inquest {

/// One run's CPU, memory and disk traffic: each from its control group if that tells, and else from its processes.
class RunMeter {
 public:
  /// `tree` has the control groups, and `table` the processes. Fills in the sample's processes too.
  void read(const SystemTree& tree, ProcessTable& table, const SampleTarget& target, const std::string& node,
            Instant now, UsageSample& sample);

 private:
  std::vector<pid_t> findProcesses(const SystemTree& tree, ProcessTable& table, const SampleTarget& target);

  ControlGroup group_;
  ProcessStarts family_;
  ProcessMeter processes_;
  bool wasSeen_ = false;
  std::map<std::string, CounterRate> rates_;
};

}  // namespace inquest
