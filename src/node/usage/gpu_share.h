#pragma once

#include <set>

#include "node/usage/gpu_look.h"

namespace inquest {

/// The variables that narrow what a process sees. One that is set and empty leaves nothing.
struct VisibleDevices {
  std::optional<std::string> cuda;
  std::optional<std::string> rocr;
  std::optional<std::string> hip;

  static VisibleDevices ofThisProcess();
};

/// Which of the node's GPUs are one run's. A GPU on which its processes were once seen stays so.
class GpuShare {
 public:
  /// Needs the sample's processes.
  void add(const GpuLook& nvidia, const GpuLook& amd, const VisibleDevices& visible, const SampleTarget& target,
           const std::string& node, UsageSample& sample);

 private:
  /// `lists` are the variables that apply to this vendor, in their order.
  void addVendor(const GpuLook& look, const std::vector<std::string>& lists, const SampleTarget& target,
                 const std::string& node, UsageSample& sample);
  /// The bytes that the run's processes hold there, if that can be told.
  std::optional<double> noteProcesses(const GpuReading& gpu, const SampleTarget& target, const UsageSample& sample);

  /// The ranks seen, by device.
  std::map<std::string, std::set<int>> seen_;
};

}  // namespace inquest
