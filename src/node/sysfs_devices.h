#pragma once

#include <map>

#include "node/system_tree.h"

// What the health check and the sampler both read of a device. Each `folder` is the device's own in sysfs.

namespace inquest {

/// "nvidia_gpu", "amd_gpu", "other_gpu", "unbound_card", "nvswitch" or "tpu"; empty for any other device.
std::string_view kindOfPciDevice(const SystemTree& tree, const std::string& folder);

/// By PCI address.
std::map<std::string, std::string> amdGpuFolders(const SystemTree& tree);

struct AmdLoad {
  std::optional<int64_t> busyPercent;
  std::optional<int64_t> memoryUsed;
  std::optional<int64_t> memoryTotal;
  std::optional<int64_t> celsius;
  std::optional<int64_t> milliwatts;
  std::optional<int64_t> megahertz;
  std::optional<int64_t> linkWidth;
};
AmdLoad amdLoadAt(const SystemTree& tree, const std::string& folder);

/// "renderD128", in /dev/dri; empty if it has none.
std::string renderFileAt(const SystemTree& tree, const std::string& folder);

}  // namespace inquest
