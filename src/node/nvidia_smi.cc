#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/cursor.h"
#include "model/device.h"
#include "node/nvidia_sources.h"

namespace inquest {
namespace {

/// What the first such element holds. It moves `rest` past it.
std::optional<std::string_view> takeElement(std::string_view& rest, std::string_view name) {
  const size_t open = rest.find(fmt::format("<{}>", name));
  const size_t close = rest.find(fmt::format("</{}>", name), open);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view content = rest.substr(0, close).substr(open + name.size() + 2);
  rest.remove_prefix(close);
  return trim(content);
}

/// By a path such as "fb_memory_usage/used".
std::string_view elementAt(std::string_view xml, std::string_view path) {
  for (const std::string_view name : split(path, '/')) xml = takeElement(xml, name).value_or("");
  return xml;
}

JsonObject summariseSmiGpu(std::string_view xml, size_t index, const SystemTree& tree) {
  JsonObject gpu{{"index", index}, {"pci", canonicalPci(xml.substr(0, xml.find('"')))}};
  const auto putNumber = [&](const char* key, std::string_view path, int64_t scale = 1) {
    Cursor cursor(elementAt(xml, path));
    cursor.take('P');
    if (int64_t value = 0; cursor.takeNumber(value, 1, 12)) gpu.emplace(key, value * scale);
  };
  if (const std::string_view uuid = elementAt(xml, "uuid"); uuid.starts_with("GPU-")) {
    gpu["uuid"] = uuid;
    gpu["model"] = elementAt(xml, "product_name");
  }
  if (const std::string_view serial = elementAt(xml, "serial"); !serial.empty() && std::ranges::all_of(serial, isAlnum))
    gpu["serial"] = serial;
  if (elementAt(xml, "gpu_recovery_action") == "None") gpu["recovery_action"] = "None";
  if (elementAt(xml, "volatile/dram_uncorrectable") == "0") gpu["dram_ecc_uncorrected"] = 0;
  if (elementAt(xml, "current_mig") == "Enabled") gpu["mig"] = 1;
  putNumber("minor", "minor_number");
  putNumber("performance_state", "performance_state");
  putNumber("pcie_width", "current_link_width");
  putNumber("pcie_max_width", "max_link_width");
  putNumber("pcie_replays", "replay_counter");
  putNumber("utilization_percent", "utilization/gpu_util");
  // Each MIG instance has its own memory, above the GPU's.
  const std::string_view whole = std::exchange(xml, xml.substr(std::min(xml.rfind("<fb_memory_usage>"), xml.size())));
  putNumber("memory_used_bytes", "fb_memory_usage/used", int64_t{1} << 20U);
  putNumber("memory_total_bytes", "fb_memory_usage/total", int64_t{1} << 20U);
  xml = whole;
  putNumber("temperature_celsius", "gpu_temp");
  putNumber("power_milliwatts", "power_draw", 1000);
  putNumber("power_milliwatts", "instant_power_draw", 1000);
  auto processes = takeElement(xml, "processes");
  if (!processes || (!processes->empty() && !processes->starts_with('<'))) return gpu;
  std::set<std::string> jobs;
  int count = 0;
  for (; const auto pid = takeElement(*processes, "pid"); ++count)
    jobs.insert(tree.jobOf(parseInteger(*pid).value_or(0)));
  jobs.erase("");
  gpu["processes"] = count;
  gpu["held_by"] = jsonArray(jobs, std::identity());
  return gpu;
}

std::string_view driverStateOfSmi(const Finished& run) {
  constexpr int kNotLoaded = 9;
  const std::string said = run.out + run.err;
  if (contains(said, "version mismatch")) return "mismatch";
  if (containsAny(said, {"Unable to determine the device handle", "GPU is lost"})) return "lost";
  if (contains(said, "No devices were found")) return "loaded";
  return run.status == kNotLoaded || contains(said, "couldn't communicate with the NVIDIA driver") ? "not_loaded"
                                                                                                   : "failed";
}

}  // namespace

Json summariseSmi(const Finished& run, const SystemTree& tree) {
  constexpr std::string_view kGpuTag = "<gpu id=\"";
  const std::string_view xml = run.out;
  if (!contains(xml, "</nvidia_smi_log>")) {
    const std::string_view state = driverStateOfSmi(run);
    return JsonObject{{"source", "nvidia-smi"},
                      {"driver", state},
                      {"driver_error", "nvidia-smi " + run.problem()},
                      {"lists_all", state == "loaded"}};
  }
  JsonArray gpus;
  for (size_t at = xml.find(kGpuTag); at != std::string_view::npos; at = xml.find(kGpuTag, at + 1)) {
    const std::string_view rest = xml.substr(at + kGpuTag.size());
    gpus.emplace_back(summariseSmiGpu(rest.substr(0, rest.find("</gpu>")), gpus.size(), tree));
  }
  const std::string_view version = elementAt(xml, "driver_version");
  return JsonObject{{"source", "nvidia-smi"},
                    {"driver", "loaded"},
                    {"driver_version", version.substr(0, version.find(' '))},
                    {"lists_all", true},
                    {"gpus", std::move(gpus)}};
}

std::string trimmedSmiXml(std::string_view xml) {
  std::string kept(xml);
  for (const std::string_view name : {"supported_clocks", "processes", "accounted_processes"}) {
    std::string_view rest = kept;
    std::string shorter;
    for (std::string_view before = rest; takeElement(rest, name); before = rest)
      shorter += before.substr(0, before.find(fmt::format("<{}>", name)) + name.size() + 2);
    kept = shorter + std::string(rest);
  }
  return kept;
}

}  // namespace inquest
