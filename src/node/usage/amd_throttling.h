#pragma once

#include "node/usage/gauges.h"

namespace inquest {

/// gpu_throttled and gpu_power_capped of one AMD GPU, from its binary file gpu_metrics.
class AmdThrottling {
 public:
  Gauges read(std::string_view table, bool isGraphicsCard);

 private:
  /// Firmware cycles so far: all of them, and those held back by heat and by the power limit.
  struct Cycles {
    uint32_t all = 0;
    uint32_t hot = 0;
    uint32_t capped = 0;
  };
  std::optional<Cycles> last_;
};

}  // namespace inquest
