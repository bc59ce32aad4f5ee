#include "node/usage/gpu_share.h"

#include <cstdlib>

#include "base/text.h"

namespace inquest {
namespace {

using GpuChoice = std::vector<const GpuReading*>;

/// By the start of its UUID or an instance's, or as "MIG-GPU-<uuid>/1/0", which drivers before 470 use.
bool answersTo(const GpuReading& gpu, std::string_view id) {
  if (id.starts_with("MIG-GPU-")) id = split(id.substr(4), '/').front();
  const auto begins = [&](const std::string& name) { return lowerCased(name).starts_with(lowerCased(id)); };
  return id.size() > 4 && (begins(gpu.device.uuid) || std::ranges::any_of(gpu.aliases, begins));
}

/// Like the runtimes, it stops at the first entry that names no GPU, or more than one.
GpuChoice narrowedBy(const GpuChoice& gpus, std::string_view list) {
  GpuChoice left;
  for (const std::string_view entry : split(list, ',')) {
    const auto position = parseInteger(trim(entry));
    GpuChoice named;
    for (size_t index = 0; index < gpus.size(); ++index) {
      if (position ? std::cmp_equal(*position, index) : answersTo(*gpus[index], trim(entry)))
        named.push_back(gpus[index]);
    }
    if (named.size() != 1) break;
    left.push_back(named.front());
  }
  return left;
}

bool isGivenAs(const GpuReading& gpu, const Device& given) {
  if (!given.parentUuid.empty() && given.parentUuid == gpu.device.uuid) return true;
  if (!given.uuid.empty() && answersTo(gpu, given.uuid)) return true;
  if (!given.pci.empty()) return given.pci == gpu.device.pci;
  if (!given.uuid.empty() || !given.dra || !gpu.minor ||
      !(given.dra->driver.empty() || contains(given.dra->driver, "nvidia")))
    return false;
  const std::string name = "gpu-" + std::to_string(*gpu.minor);
  return given.dra->device == name || given.dra->device.starts_with(name + "-mig-");
}

GpuChoice visibleGpus(const GpuLook& look, const std::vector<std::string>& lists) {
  GpuChoice gpus;
  for (const GpuReading& gpu : look.gpus) {
    if (gpu.isAccessible) gpus.push_back(&gpu);
  }
  for (const std::string& list : lists) gpus = narrowedBy(gpus, list);
  return gpus;
}

std::string whyNoGpu(const GpuLook& nvidia, const GpuLook& amd, const SampleTarget& target) {
  if (nvidia.gpus.empty() && amd.gpus.empty())
    return (nvidia.problem.empty() ? "NVML lists no GPU" : nvidia.problem) + ", and " + amd.problem;
  return target.isInside ? "none of the node's GPUs is visible to it"
                         : "it was given no GPU, and its processes were seen on none";
}

}  // namespace

VisibleDevices VisibleDevices::ofThisProcess() {
  const auto valueOf = [](const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
  };
  return {valueOf("CUDA_VISIBLE_DEVICES"), valueOf("ROCR_VISIBLE_DEVICES"), valueOf("HIP_VISIBLE_DEVICES")};
}

std::optional<double> GpuShare::noteProcesses(const GpuReading& gpu, const SampleTarget& target,
                                              const UsageSample& sample) {
  if (!gpu.processes) return std::nullopt;
  const std::string key = deviceKey(gpu.device);
  double sum = 0;
  bool isKnown = true;
  for (const auto& [pid, bytes] : *gpu.processes) {
    if (!std::ranges::binary_search(sample.processes, pid)) continue;
    std::set<int>& ranks = seen_[key];
    if (const int rank = target.ranks.contains(pid) ? target.ranks.at(pid) : target.rank; rank >= 0) ranks.insert(rank);
    sum += bytes.value_or(0);
    isKnown = isKnown && bytes;
  }
  return isKnown && seen_.contains(key) ? std::optional(sum) : std::nullopt;
}

void GpuShare::addVendor(const GpuLook& look, const std::vector<std::string>& lists, const SampleTarget& target,
                         const std::string& node, UsageSample& sample) {
  const GpuChoice visible = target.isInside ? visibleGpus(look, lists) : GpuChoice();
  const bool holdsVisible = !lists.empty() || (target.isScheduled && look.isConfined);
  for (const GpuReading& gpu : look.gpus) {
    const std::string key = deviceKey(gpu.device);
    const auto ownBytes = noteProcesses(gpu, target, sample);
    const bool isSeen = seen_.contains(key);
    const bool isVisible = std::ranges::count(visible, &gpu) > 0;
    const bool isHeld = isSeen || (isVisible && holdsVisible) ||
                        std::ranges::any_of(target.given, [&](const Device& given) { return isGivenAs(gpu, given); });
    if (!isHeld && !isVisible) continue;
    UsedDevice& used = sample.devices.emplace_back(UsedDevice{node, gpu.device, isHeld});
    if (isSeen) used.ranks.assign(seen_[key].begin(), seen_[key].end());
    addGauges(sample, {.scope = Measures::kDevice, .node = node, .device = key}, gpu.gauges);
    std::ranges::copy_if(look.xids, std::back_inserter(sample.xids),
                         [&](const XidEvent& xid) { return deviceKey(xid.device) == key; });
    const SeriesKey own{"gpu_process_memory", Measures::kRun, node, key, target.rank, target.pod};
    if (ownBytes) {
      sample.readings.emplace_back(own, *ownBytes);
    } else if (!gpu.gauges.empty() && (!gpu.processes || isSeen)) {
      sample.absent.push_back({own.metric, "the driver does not give the memory of each process"});
    } else if (isHeld && seen_.empty() && gpu.processes && !gpu.processes->empty()) {
      sample.absent.push_back(
          {own.metric, "the driver lists none of its processes; a container numbers them otherwise"});
    }
  }
  std::ranges::stable_sort(sample.xids, {}, &XidEvent::time);
}

void GpuShare::add(const GpuLook& nvidia, const GpuLook& amd, const VisibleDevices& visible, const SampleTarget& target,
                   const std::string& node, UsageSample& sample) {
  std::vector<std::string> cudaLists;
  std::vector<std::string> rocmLists;
  if (visible.cuda) cudaLists.push_back(*visible.cuda);
  if (visible.rocr) rocmLists.push_back(*visible.rocr);
  if (visible.hip) rocmLists.push_back(*visible.hip);
  // HIP reads CUDA's too, but Slurm sets it to the same list as ROCm's.
  addVendor(nvidia, cudaLists, target, node, sample);
  addVendor(amd, rocmLists.empty() ? cudaLists : rocmLists, target, node, sample);
  if (nvidia.isInstalled && !nvidia.problem.empty() && (amd.gpus.empty() || !nvidia.gpus.empty())) {
    sample.absent.push_back({"gpu", nvidia.problem});
  } else if (sample.devices.empty()) {
    sample.absent.push_back({"gpu", whyNoGpu(nvidia, amd, target)});
  }
}

}  // namespace inquest
