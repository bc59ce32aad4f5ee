#include <fmt/format.h>

#include "base/text.h"
#include "node/collectors.h"
#include "node/sysfs_devices.h"
#include "os/small_files.h"

namespace inquest {
namespace {

JsonArray rasCountsOf(const SystemTree& tree, const std::string& device) {
  constexpr std::string_view kEnding = "_err_count";
  JsonArray blocks;
  for (const std::string& name : tree.names(device + "/ras")) {
    if (!name.ends_with(kEnding)) continue;
    const std::string counts = tree.text(fmt::format("{}/ras/{}", device, name));
    const auto uncorrectable = parseInteger(valueOfLine(counts, "ue:"));
    if (!uncorrectable) continue;
    blocks.emplace_back(JsonObject{{"block", name.substr(0, name.size() - kEnding.size())},
                                   {"uncorrectable", *uncorrectable},
                                   {"correctable", orNull(parseInteger(valueOfLine(counts, "ce:")))},
                                   {"deferred", orNull(parseInteger(valueOfLine(counts, "de:")))}});
  }
  return blocks;
}

JsonObject amdGpuAt(SnapshotDraft& draft, const std::string& device, const std::string& pci) {
  const SystemTree& tree = draft.tree;
  JsonObject gpu{{"pci", pci},
                 {"model", orNull(tree.text(device + "/product_name"))},
                 {"unique_id", orNull(tree.text(device + "/unique_id"))},
                 {"ras", rasCountsOf(tree, device)}};
  const auto put = [&](const char* key, std::optional<int64_t> value) {
    if (value) gpu.emplace(key, *value);
  };
  const AmdLoad load = amdLoadAt(tree, device);
  put("pcie_width", load.linkWidth);
  put("pcie_max_width", tree.number(device + "/max_link_width"));
  put("pcie_replays", tree.number(device + "/pcie_replay_count"));
  put("utilization_percent", load.busyPercent);
  put("memory_used_bytes", load.memoryUsed);
  put("memory_total_bytes", load.memoryTotal);
  put("temperature_celsius", load.celsius);
  put("power_milliwatts", load.milliwatts);
  if (const std::string file = renderFileAt(tree, device); !file.empty()) gpu["device_file"] = file;
  const std::string pages = readRegularFile(tree.pathOf(device + "/ras/gpu_vram_bad_pages")).value_or("");
  gpu["pages_retired"] = std::ranges::count(pages, 'R');
  gpu["pages_pending"] = std::ranges::count(pages, 'P');
  gpu["pages_failed"] =
      std::ranges::count_if(split(pages, '\n'), [](std::string_view line) { return trim(line).ends_with(": F"); });
  gpu["growth"] = JsonObject{
      {"pcie_replays", draft.counters.growthOf(pci + "/pcie_replays", tree.number(device + "/pcie_replay_count"))}};
  // The driver does not say cheaply which GPU a process uses, so each is taken to use all.
  gpu["processes"] = tree.names("/sys/class/kfd/kfd/proc").size();
  return gpu;
}

}  // namespace

void collectAmd(SnapshotDraft& draft) {
  const auto folderByPci = amdGpuFolders(draft.tree);
  if (folderByPci.empty()) {
    if (!onBus(draft, "amd_gpu").empty())
      draft.document["amd"] = JsonObject{{"driver", "not_loaded"}, {"driver_error", "amdgpu lists no GPU"}};
    return;
  }
  JsonArray gpus;
  size_t withRas = 0;
  for (const auto& [pci, device] : folderByPci) {
    JsonObject gpu = amdGpuAt(draft, device, pci);
    gpu["index"] = gpus.size();
    if (!gpu["ras"].as_array().empty()) ++withRas;
    gpus.emplace_back(std::move(gpu));
  }
  draft.looked("gpu_driver", "amdgpu, through sysfs");
  for (const std::string_view check : {"gpu_count", "pcie"}) draft.looked(check, counted(gpus.size(), "GPU"));
  if (withRas == gpus.size()) {
    draft.looked("gpu_memory", counted(withRas, "GPU"));
  } else {
    draft.couldNotLook(
        "gpu_memory", fmt::format("{} of {} give no RAS counters", gpus.size() - withRas, counted(gpus.size(), "GPU")));
  }
  draft.document["amd"] = JsonObject{{"driver", "loaded"}, {"lists_all", true}, {"gpus", std::move(gpus)}};
}

}  // namespace inquest
