#include "node/nvml_library.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

NvmlLibrary::NvmlLibrary(const std::string& name, const SystemTree& tree)
    : library_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  // A container has no driver of its own. The GPU Operator's comes first, then GKE's, then the host's.
  for (const std::string_view prefix : {"/run/nvidia/driver/usr", "/home/kubernetes/bin/nvidia", "/usr"}) {
    for (const std::string_view folder : {"lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64"}) {
      if (library_ == nullptr && !contains(name, "/"))
        library_ = dlopen(tree.pathOf(fmt::format("{}/{}/{}", prefix, folder, name)).c_str(), RTLD_LAZY | RTLD_LOCAL);
    }
  }
}

std::string NvmlLibrary::describe(int code) const {
  const auto function = symbol<const char* (*)(int)>("nvmlErrorString");
  const char* text = function == nullptr ? nullptr : function(code);
  return text == nullptr ? "NVML error " + std::to_string(code) : text;
}

std::optional<std::vector<nvml::Process>> NvmlLibrary::processesOn(nvml::Handle gpu) const {
  constexpr unsigned kMostProcesses = 256;
  std::vector<nvml::Process> processes(kMostProcesses);
  unsigned count = kMostProcesses;
  // The two have the same records, except in early 535 drivers, where those of version 3 are longer.
  int code = call("nvmlDeviceGetComputeRunningProcesses_v2", gpu, &count, processes.data());
  if (code == nvml::kNoSuchFunction)
    code = call("nvmlDeviceGetComputeRunningProcesses_v3", gpu, &count, processes.data());
  if (code != nvml::kSuccess) return std::nullopt;
  processes.resize(std::min(count, kMostProcesses));
  return processes;
}

}  // namespace inquest
