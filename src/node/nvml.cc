#include <set>

#include "base/text.h"
#include "model/device.h"
#include "node/nvidia_sources.h"
#include "node/nvml_library.h"

namespace inquest {
namespace {

/// A value that the GPU does not give is left out, and never written as zero.
class NvmlGpuQuery {
 public:
  NvmlGpuQuery(const NvmlLibrary& library, nvml::Handle handle, JsonObject& gpu)
      : library_(library), handle_(handle), gpu_(gpu) {}

  void readNames() {
    if (nvml::PciInfo pci{}; ask("nvmlDeviceGetPciInfo_v3", &pci)) gpu_["pci"] = canonicalPci(pci.id.data());
    putText("uuid", "nvmlDeviceGetUUID");
    putText("model", "nvmlDeviceGetName");
    putText("serial", "nvmlDeviceGetSerial");
    put<unsigned>("minor", "nvmlDeviceGetMinorNumber");
    if (unsigned mode = 0, pending = 0; ask("nvmlDeviceGetMigMode", &mode, &pending)) gpu_["mig"] = mode;
  }

  void readMemory() {
    constexpr int kUncorrected = 1;
    constexpr int kVolatile = 0;
    put<uint64_t>("ecc_uncorrected", "nvmlDeviceGetTotalEccErrors", kUncorrected, kVolatile);
    if (unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
        ask("nvmlDeviceGetRemappedRows", &corrected, &uncorrected, &pending, &failed)) {
      gpu_["remap_pending"] = pending == 0 ? 0 : 1;
      gpu_["remap_failed"] = failed == 0 ? 0 : 1;
    }
    put<int>("retirement_pending", "nvmlDeviceGetRetiredPagesPendingStatus");
    unsigned retired = 0;
    for (const int cause : {0, 1}) {
      unsigned count = 0;
      const int code =
          library_.call("nvmlDeviceGetRetiredPages", handle_, cause, &count, static_cast<uint64_t*>(nullptr));
      if (code == nvml::kSuccess || code == nvml::kTooSmall) gpu_["retired_pages"] = retired += count;
    }
    if (nvml::SramStatus sram; ask("nvmlDeviceGetSramEccErrorStatus", &sram))
      gpu_["sram_threshold_exceeded"] = sram.thresholdExceeded == 0 ? 0 : 1;
  }

  void readState() {
    constexpr auto kActions = std::to_array<std::string_view>(
        {"None", "Reset", "Reboot", "Drain P2P", "Drain and Reset", "Recover IMEX Domain"});
    if (nvml::FieldValue field{.id = nvml::kRecoveryActionField};
        ask("nvmlDeviceGetFieldValues", 1, &field) && field.status == nvml::kSuccess && field.value < kActions.size())
      gpu_["recovery_action"] = kActions.at(field.value);
    if (!put<uint64_t>("clock_reasons", "nvmlDeviceGetCurrentClocksEventReasons"))
      put<uint64_t>("clock_reasons", "nvmlDeviceGetCurrentClocksThrottleReasons");
    put<int>("performance_state", "nvmlDeviceGetPerformanceState");
    put<unsigned>("pcie_width", "nvmlDeviceGetCurrPcieLinkWidth");
    put<unsigned>("pcie_max_width", "nvmlDeviceGetMaxPcieLinkWidth");
    put<unsigned>("pcie_replays", "nvmlDeviceGetPcieReplayCounter");
  }

  void readLinks() {
    int active = 0;
    for (unsigned link = 0; link < nvml::kMostLinks; ++link) {
      if (int state = 0; ask("nvmlDeviceGetNvLinkState", link, &state))
        gpu_["nvlinks_active"] = active += state == 1 ? 1 : 0;
    }
  }

  void readFabric() {
    constexpr auto kStates = std::to_array<std::string_view>({"", "Not Started", "In Progress", "Completed"});
    nvml::FabricInfo fabric;
    const bool hasHealth = ask("nvmlDeviceGetGpuFabricInfoV", &fabric);
    if (!hasHealth && !ask("nvmlDeviceGetGpuFabricInfo", &fabric.registration)) return;
    const nvml::FabricRegistration& joined = fabric.registration;
    if (joined.state == 0 || joined.state >= kStates.size()) return;
    gpu_["fabric_state"] = kStates.at(joined.state);
    if (kStates.at(joined.state) != "Completed") return;
    gpu_["fabric_status"] = joined.status == nvml::kSuccess ? "Success" : library_.describe(joined.status);
    if (hasHealth) gpu_["fabric_route_unhealthy"] = (fabric.healthMask >> 4U & 3U) == 1 ? 1 : 0;
  }

  void readUsage(const SystemTree& tree) {
    if (nvml::Utilization load{}; ask("nvmlDeviceGetUtilizationRates", &load)) gpu_["utilization_percent"] = load.gpu;
    if (nvml::Memory memory{}; ask("nvmlDeviceGetMemoryInfo", &memory)) {
      gpu_["memory_used_bytes"] = memory.used;
      gpu_["memory_total_bytes"] = memory.total;
    }
    put<unsigned>("temperature_celsius", "nvmlDeviceGetTemperature", 0);
    put<unsigned>("power_milliwatts", "nvmlDeviceGetPowerUsage");
    const auto processes = library_.processesOn(handle_);
    if (!processes) return;
    std::set<std::string> jobs;
    for (const nvml::Process& process : *processes) jobs.insert(tree.jobOf(process.pid));
    jobs.erase("");
    gpu_["processes"] = processes->size();
    gpu_["held_by"] = jsonArray(jobs, std::identity());
  }

 private:
  template <typename... Arguments>
  bool ask(const char* function, Arguments... arguments) {
    const int code = library_.call(function, handle_, arguments...);
    if (code == nvml::kGpuLost) gpu_["error"] = "GPU is lost";
    if (code == nvml::kResetRequired) gpu_.emplace("error", "GPU requires reset");
    return code == nvml::kSuccess;
  }

  template <typename Value, typename... Arguments>
  bool put(const char* key, const char* function, Arguments... arguments) {
    Value value{};
    const bool answered = ask(function, arguments..., &value);
    if (answered) gpu_[key] = value;
    return answered;
  }

  void putText(const char* key, const char* function) {
    if (NvmlText text{}; ask(function, text.data(), static_cast<unsigned>(text.size() - 1))) gpu_[key] = text.data();
  }

  const NvmlLibrary& library_;
  nvml::Handle handle_;
  JsonObject& gpu_;
};

std::string_view driverStateOf(int code) {
  switch (code) {
    case nvml::kDriverNotLoaded: return "not_loaded";
    case nvml::kVersionMismatch: return "mismatch";
    case nvml::kGpuLost: return "lost";
    default: return "failed";
  }
}

}  // namespace

Json queryNvml(const std::string& library, const SystemTree& tree) {
  const NvmlLibrary api(library, tree);
  if (!api.isInstalled()) return {};
  unsigned count = 0;
  int code = api.call("nvmlInit_v2");
  if (code == nvml::kSuccess) code = api.call("nvmlDeviceGetCount_v2", &count);
  if (code != nvml::kSuccess)
    return JsonObject{{"source", "nvml"}, {"driver", driverStateOf(code)}, {"driver_error", api.describe(code)}};
  NvmlText version{};
  api.call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size() - 1));
  JsonArray gpus;
  bool listsAll = true;
  for (unsigned index = 0; index < count; ++index) {
    nvml::Handle handle = nullptr;
    code = api.call("nvmlDeviceGetHandleByIndex_v2", index, &handle);
    if (code == nvml::kNoPermission || code == nvml::kBlocked) {
      listsAll = false;
      continue;
    }
    JsonObject& gpu = gpus.emplace_back(JsonObject{{"index", index}}).as_object();
    if (code != nvml::kSuccess) {
      gpu["error"] = code == nvml::kResetRequired ? "GPU requires reset" : "GPU is lost (" + api.describe(code) + ")";
      continue;
    }
    NvmlGpuQuery query(api, handle, gpu);
    query.readNames();
    query.readMemory();
    query.readState();
    query.readLinks();
    query.readFabric();
    query.readUsage(tree);
  }
  api.call("nvmlShutdown");
  return JsonObject{{"source", "nvml"},
                    {"driver", "loaded"},
                    {"driver_version", version.data()},
                    {"lists_all", listsAll},
                    {"gpus", std::move(gpus)}};
}

}  // namespace inquest
