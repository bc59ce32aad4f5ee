#include "health/gres_gpus.h"

#include "base/text.h"
#include "readers/snapshot/snapshot.h"

namespace inquest {
namespace {

JsonObject recordOfHeldGpu(std::optional<int> position, const Device& device) {
  return {{"gres", orNull(position)},
          {"index", orNull(device.index)},
          {"uuid", orNull(device.uuid)},
          {"pci", orNull(device.pci)},
          {"model", orNull(device.model)}};
}

}  // namespace

std::optional<Device> gpuAtGres(int position, const Json& snapshot, const SlurmNodeConfig& config) {
  const auto gpus = gpusInSnapshot(snapshot);
  const auto place = static_cast<size_t>(position);
  if (std::ranges::any_of(gpus, [](const Json* gpu) { return integerAt(*gpu, "mig") == 1; })) return std::nullopt;
  if (config.gpuFiles.empty()) {
    const bool isWhole = config.gpus.value_or(static_cast<int>(gpus.size())) == std::ssize(gpus) &&
                         textAt(snapshot, "nvidia.lists_all") != "false";
    return isWhole && place < gpus.size() ? std::optional(deviceOfSnapshot(*gpus[place])) : std::nullopt;
  }
  for (const Json* gpu : gpus) {
    if (place < config.gpuFiles.size() &&
        isOneOf(config.gpuFiles[place], {"nvidia" + textAt(*gpu, "minor"), textAt(*gpu, "device_file")}))
      return deviceOfSnapshot(*gpu);
  }
  return std::nullopt;
}

JsonArray gpusOfJob(std::string_view list, const Json& snapshot, const SlurmNodeConfig& config) {
  JsonArray gpus;
  const std::vector<int> positions = indexesIn(list);
  const auto visible = gpusInSnapshot(snapshot);
  // Inside the job's control group, its own GPUs are all that the driver shows.
  const bool seesOnlyThem = textAt(snapshot, "nvidia.lists_all") == "false" && visible.size() == positions.size();
  for (const int position : positions) {
    const Device device = seesOnlyThem ? deviceOfSnapshot(*visible[gpus.size()])
                                       : gpuAtGres(position, snapshot, config).value_or(Device());
    gpus.emplace_back(recordOfHeldGpu(position, device));
  }
  return gpus;
}

JsonArray gpusOfJobByFiles(std::string_view list, const Json& snapshot) {
  JsonArray gpus;
  const auto visible = gpusInSnapshot(snapshot);
  for (const int number : indexesIn(list)) {
    const auto found = std::ranges::find_if(visible, [&](const Json* gpu) {
      return integerAt(*gpu, "minor") == number || textAt(*gpu, "device_file") == "renderD" + std::to_string(number);
    });
    gpus.emplace_back(recordOfHeldGpu(std::nullopt, found == visible.end() ? Device() : deviceOfSnapshot(**found)));
  }
  return gpus;
}

Result<std::vector<Device>> unallocatedGpus(const Json& snapshot, const SlurmNodeConfig& config,
                                            const SlurmClient& slurm) {
  std::vector<Device> gpus;
  for (const Json* gpu : gpusInSnapshot(snapshot)) gpus.push_back(deviceOfSnapshot(*gpu));
  if (!config.isListed && !slurm.isInstalled()) return gpus;
  const auto used = slurm.gresInUse(textAt(snapshot, "node"));
  if (!used) return failure("cannot tell which GPUs are allocated: " + used.error().message);
  const auto unknown = failure("a job runs here, and Slurm does not say on which GPUs");
  if (!*used) return unknown;
  for (const int position : **used) {
    const auto held = gpuAtGres(position, snapshot, config);
    if (!held) return unknown;
    std::erase(gpus, *held);
  }
  return gpus;
}

}  // namespace inquest
