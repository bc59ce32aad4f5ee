#include "node/usage/node_sampler.h"

#include <fmt/format.h>

#include "base/text.h"
#include "node/sysfs_devices.h"
#include "node/usage/amd_meter.h"
#include "node/usage/gpu_share.h"
#include "node/usage/host_meter.h"
#include "node/usage/nvidia_meter.h"
#include "node/usage/run_meter.h"
#include "node/usage/tpu_meter.h"
#include "os/machine.h"

namespace inquest {
namespace {

/// Their folders, by kind.
std::map<std::string_view, std::vector<std::string>> acceleratorsOnBus(const SystemTree& tree) {
  std::map<std::string_view, std::vector<std::string>> folders;
  for (const std::string& address : tree.names("/sys/bus/pci/devices")) {
    const std::string folder = "/sys/bus/pci/devices/" + address;
    if (const std::string_view kind = kindOfPciDevice(tree, folder); !kind.empty()) folders[kind].push_back(folder);
  }
  return folders;
}

}  // namespace

struct NodeSampler::Sources {
  struct Run {
    RunMeter meter;
    GpuShare gpus;
    bool holdsTpus = false;
    /// Its processes are in the real /proc, and not in the tree under the settings' root.
    bool isLive = false;
  };

  explicit Sources(const Settings& settings)
      : node(settings.node),
        tree(settings.root),
        bus(acceleratorsOnBus(tree)),
        nvidia(settings.check, tree),
        tpus(settings.record, tree, bus["tpu"]),
        treeProcesses(tree) {}

  ProcessTable& processesOf(const SampleTarget& target, Run& run) {
    const auto isIn = [&](const ProcessTable& table) {
      return std::ranges::any_of(target.roots,
                                 [&](pid_t pid) { return table.tree().has(fmt::format("/proc/{}", pid)); });
    };
    run.isLive = run.isLive || target.isInside || tree.isLive() || (!isIn(treeProcesses) && isIn(liveProcesses));
    return run.isLive ? liveProcesses : treeProcesses;
  }

  GpuLook readNvidia(Instant now) {
    GpuLook look = nvidia.read(now);
    // In a container NVML counts only the GPUs that the runtime put there.
    look.isConfined = look.isConfined || look.gpus.size() < bus["nvidia_gpu"].size() ||
                      !isOneOf(environmentVariable("NVIDIA_VISIBLE_DEVICES"), {"", "all", "void", "none"});
    return look;
  }

  std::string node;
  SystemTree tree;
  std::map<std::string_view, std::vector<std::string>> bus;
  VisibleDevices visible = VisibleDevices::ofThisProcess();
  HostMeter host;
  NvidiaMeter nvidia;
  AmdMeter amd;
  TpuMeter tpus;
  ProcessTable treeProcesses;
  ProcessTable liveProcesses{SystemTree("")};
  std::map<std::string, Run> runs;
};

NodeSampler::NodeSampler(const Settings& settings) : sources_(std::make_unique<Sources>(settings)) {}
NodeSampler::~NodeSampler() = default;

std::vector<UsageSample> NodeSampler::sample(std::span<const SampleTarget> targets, Instant now) {
  Sources& sources = *sources_;
  std::erase_if(sources.runs,
                [&](const auto& run) { return std::ranges::count(targets, run.first, &SampleTarget::id) == 0; });
  if (targets.empty()) {
    sources.nvidia.release();
    sources.host = {};
    sources.amd = {};
    return {};
  }
  sources.treeProcesses.expire();
  sources.liveProcesses.expire();
  sources.tpus.expire();

  // The counters come first, while it is still `now`: a driver may keep the rest waiting.
  std::vector<UsageSample> samples(targets.size());
  const Gauges host = sources.host.read(sources.tree, now);
  for (size_t index = 0; index < targets.size(); ++index) {
    Sources::Run& run = sources.runs[targets[index].id];
    run.meter.read(sources.tree, sources.processesOf(targets[index], run), targets[index], sources.node, now,
                   samples[index]);
    addGauges(samples[index], {.scope = Measures::kHost, .node = sources.node}, host);
  }

  const GpuLook nvidia = sources.readNvidia(now);
  const GpuLook amd = sources.amd.read(sources.tree);
  for (size_t index = 0; index < targets.size(); ++index) {
    const SampleTarget& target = targets[index];
    Sources::Run& run = sources.runs[target.id];
    UsageSample& sample = samples[index];
    run.gpus.add(nvidia, amd, sources.visible, target, sources.node, sample);
    sources.tpus.add(sources.processesOf(target, run).tree(), target, sources.node, run.holdsTpus, sample);
    std::ranges::sort(sample.absent);
    sample.absent.erase(std::ranges::unique(sample.absent).begin(), sample.absent.end());
  }
  return samples;
}

}  // namespace inquest
