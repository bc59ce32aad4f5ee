#include "node/usage/amd_meter.h"

#include <unistd.h>

#include <fmt/format.h>

#include "base/text.h"
#include "node/sysfs_devices.h"

namespace inquest {
namespace {

/// A GPU as the compute driver, KFD, knows it.
struct KfdNode {
  /// ROCm counts GPUs in this order.
  int64_t number = 0;
  std::string id;
};

/// By render file.
std::map<std::string, KfdNode> kfdNodes(const SystemTree& tree) {
  const std::string folder = "/sys/class/kfd/kfd/topology/nodes";
  std::map<std::string, KfdNode> nodes;
  for (const std::string& number : tree.names(folder)) {
    const std::string properties = tree.text(fmt::format("{}/{}/properties", folder, number));
    nodes[fmt::format("renderD{}", valueOfLine(properties, "drm_render_minor "))] = {
        parseInteger(number).value_or(0), tree.text(fmt::format("{}/{}/gpu_id", folder, number))};
  }
  return nodes;
}

std::map<pid_t, std::optional<double>> kfdProcessesOn(const SystemTree& tree, const KfdNode& node) {
  const std::string folder = "/sys/class/kfd/kfd/proc";
  std::map<pid_t, std::optional<double>> processes;
  for (const std::string& pid : tree.names(folder)) {
    // A process has such a file for every GPU that it can see.
    if (const auto bytes = parseCount(tree.text(fmt::format("{}/{}/vram_{}", folder, pid, node.id))); bytes > 0)
      processes[static_cast<pid_t>(parseInteger(pid).value_or(0))] = bytes;
  }
  return processes;
}

Gauges amdGauges(const SystemTree& tree, const std::string& folder) {
  const auto scaled = [](std::optional<int64_t> value, double divisor = 1) -> Result<double> {
    if (value) return static_cast<double>(*value) / divisor;
    return failure(std::string(kNotReportedByGpu));
  };
  const AmdLoad load = amdLoadAt(tree, folder);
  return {{"gpu_utilization", scaled(load.busyPercent)},  {"gpu_memory", scaled(load.memoryUsed)},
          {"gpu_memory_total", scaled(load.memoryTotal)}, {"gpu_temperature", scaled(load.celsius)},
          {"gpu_power", scaled(load.milliwatts, 1000)},   {"gpu_clock", scaled(load.megahertz)},
          {"gpu_link_width", scaled(load.linkWidth)}};
}

/// sysfs lists every GPU, also in a container or a job that was given only some.
bool mayOpenRenderFile(const SystemTree& tree, const std::string& file) {
  if (file.empty() || (!tree.isLive() && !tree.has("/dev/dri"))) return true;
  return access(tree.pathOf("/dev/dri/" + file).c_str(), R_OK | W_OK) == 0;
}

}  // namespace

GpuLook AmdMeter::read(const SystemTree& tree) {
  const auto folders = amdGpuFolders(tree);
  if (folders.empty()) return {.problem = "amdgpu lists no GPU", .isInstalled = false};
  const auto nodes = kfdNodes(tree);
  const std::string version = tree.text("/sys/module/amdgpu/version");
  std::multimap<int64_t, GpuReading> ordered;
  GpuLook look;
  for (const auto& [pci, folder] : folders) {
    const std::string file = renderFileAt(tree, folder);
    GpuReading gpu{.device = {.pci = pci,
                              .index = static_cast<int>(ordered.size()),
                              .model = tree.text(folder + "/product_name"),
                              .driverVersion = version},
                   .isAccessible = mayOpenRenderFile(tree, file),
                   .gauges = amdGauges(tree, folder)};
    gpu.gauges.merge(throttling_[pci].read(tree.wholeText(folder + "/gpu_metrics"),
                                           tree.text(folder + "/class").starts_with("0x0300")));
    if (const std::string id = tree.text(folder + "/unique_id"); !id.empty()) gpu.aliases.push_back("GPU-" + id);
    const auto node = nodes.find(file);
    if (node != nodes.end() && !node->second.id.empty()) gpu.processes = kfdProcessesOn(tree, node->second);
    look.isConfined = look.isConfined || !gpu.isAccessible;
    ordered.emplace(node == nodes.end() ? INT64_MAX : node->second.number, std::move(gpu));
  }
  look.gpus.reserve(ordered.size());
  for (auto& [number, gpu] : ordered) look.gpus.push_back(std::move(gpu));
  return look;
}

}  // namespace inquest
