#pragma once

#include "node/system_tree.h"
#include "node/usage/amd_throttling.h"
#include "node/usage/gpu_look.h"

namespace inquest {

/// From amdgpu's files in sysfs.
class AmdMeter {
 public:
  GpuLook read(const SystemTree& tree);

 private:
  /// By PCI address.
  std::map<std::string, AmdThrottling> throttling_;
};

}  // namespace inquest
