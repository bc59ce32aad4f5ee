#pragma once

#include "node/system_tree.h"
#include "node/usage/gauges.h"

namespace inquest {

/// The whole machine's CPU, memory, disks and networks.
class HostMeter {
 public:
  Gauges read(const SystemTree& tree, Instant now);

 private:
  void readCpu(const SystemTree& tree, Instant now, Gauges& gauges);

  CounterRate busy_;
  CounterRate idle_;
  std::map<std::string, CounterRate> traffic_;
};

}  // namespace inquest
