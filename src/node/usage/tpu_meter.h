#pragma once

#include "node/system_tree.h"
#include "node/usage/tpu_sources.h"

namespace inquest {

/// Asks for the TPUs at most once a sample, and only if the host has one or a setting says where to ask.
class TpuMeter {
 public:
  /// `onBus` are the folders of the TPUs in sysfs.
  TpuMeter(const RecordSettings& settings, const SystemTree& tree, const std::vector<std::string>& onBus);

  void expire() { look_.reset(); }
  /// Needs the sample's processes, which are in `processes`. `isHeld` is the run's, and lasts from sample to sample.
  void add(const SystemTree& processes, const SampleTarget& target, const std::string& node, bool& isHeld,
           UsageSample& sample);

 private:
  struct Look {
    TpuChips chips;
    std::vector<std::string> problems;
  };
  const Look& look();

  std::string url_;
  std::vector<int> ports_;
  std::string model_;
  bool hasTwoDevicesPerChip_ = false;
  std::optional<Look> look_;
};

}  // namespace inquest
