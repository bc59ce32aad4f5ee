#include "node/usage/nvml_service.h"

#include <mutex>
#include <set>
#include <thread>

#include "base/json.h"
#include "node/nvml_library.h"
#include "node/usage/gpu_look.h"
#include "os/machine.h"

namespace inquest {
namespace {

class NvmlService {
 public:
  NvmlService(const NvmlLibrary& api, const Descriptor& line) : api_(api), line_(line) {}

  /// The names are read once, since a lost GPU no longer gives them.
  void open(unsigned count) {
    NvmlText version{};
    api_.call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size() - 1));
    for (unsigned index = 0; index < count; ++index) {
      nvml::Handle handle = nullptr;
      const int code = api_.call("nvmlDeviceGetHandleByIndex_v2", index, &handle);
      if (code == nvml::kNoPermission || code == nvml::kBlocked) {
        listsAll_ = false;
      } else if (code != nvml::kSuccess) {
        unopened_ = "GPU " + std::to_string(index) + " cannot be opened: " + whyNot(code);
      } else {
        JsonObject names{{"index", index},
                         {"uuid", textOf(handle, "nvmlDeviceGetUUID")},
                         {"model", textOf(handle, "nvmlDeviceGetName")},
                         {"driver_version", version.data()}};
        if (nvml::PciInfo pci{}; answers("nvmlDeviceGetPciInfo_v3", handle, &pci))
          names["pci"] = canonicalPci(pci.id.data());
        if (unsigned minor = 0; answers("nvmlDeviceGetMinorNumber", handle, &minor)) names["minor"] = minor;
        gpus_.emplace_back(handle, std::move(names));
      }
    }
  }

  /// In a thread of its own, since the Xid that matters most comes while the queries hang.
  void listenForXids() {
    nvml::EventSet events = nullptr;
    if (!answers("nvmlEventSetCreate", &events)) return;
    bool listens = false;
    for (const auto& [handle, names] : gpus_)
      listens = answers("nvmlDeviceRegisterEvents", handle, nvml::kXidEvent, events) || listens;
    if (listens) std::thread([this, events] { forwardXids(events); }).detach();
  }

  void answer() {
    JsonArray gpus;
    for (const auto& [handle, names] : gpus_) gpus.emplace_back(measure(handle, names));
    const std::scoped_lock lock(mutex_);
    told_.clear();
    line_.writeAll(
        formatJsonLine(JsonObject{{"gpus", std::move(gpus)}, {"lists_all", listsAll_}, {"unopened", unopened_}}));
  }

 private:
  template <typename... Arguments>
  bool answers(const char* function, Arguments... arguments) const {
    return api_.call(function, arguments...) == nvml::kSuccess;
  }

  std::string textOf(nvml::Handle handle, const char* function) const {
    NvmlText text{};
    return answers(function, handle, text.data(), static_cast<unsigned>(text.size() - 1)) ? text.data() : "";
  }

  std::string whyNot(int code) const {
    switch (code) {
      case nvml::kNotSupported:
      case nvml::kNoSuchFunction: return std::string(kNotReportedByGpu);
      case nvml::kNoPermission: return "the driver does not let this user read it";
      case nvml::kGpuLost: return "the GPU is lost";
      case nvml::kResetRequired: return "the GPU needs a reset";
      default: return "NVML: " + api_.describe(code);
    }
  }

  /// Each a number, or the reason for none.
  JsonObject gaugesOf(nvml::Handle handle, bool isMig) const {
    JsonObject gauges;
    const auto put = [&](const char* metric, int code, auto value) {
      gauges[metric] = code == nvml::kSuccess ? Json(value) : Json(whyNot(code));
    };
    nvml::Utilization load{};
    int code = api_.call("nvmlDeviceGetUtilizationRates", handle, &load);
    put("gpu_utilization", code, load.gpu);
    if (isMig && code != nvml::kSuccess) gauges["gpu_utilization"] = "NVML gives none for a GPU in MIG mode";
    nvml::Memory memory{};
    code = api_.call("nvmlDeviceGetMemoryInfo", handle, &memory);
    put("gpu_memory", code, memory.used);
    put("gpu_memory_total", code, memory.total);
    unsigned number = 0;
    code = api_.call("nvmlDeviceGetTemperature", handle, 0, &number);
    put("gpu_temperature", code, number);
    code = api_.call("nvmlDeviceGetPowerUsage", handle, &number);
    put("gpu_power", code, number / 1000.0);
    code = api_.call("nvmlDeviceGetClockInfo", handle, nvml::kSmClock, &number);
    put("gpu_clock", code, number);
    code = api_.call("nvmlDeviceGetCurrPcieLinkWidth", handle, &number);
    put("gpu_link_width", code, number);
    uint64_t reasons = 0;
    code = api_.call("nvmlDeviceGetCurrentClocksEventReasons", handle, &reasons);
    if (code == nvml::kNoSuchFunction) code = api_.call("nvmlDeviceGetCurrentClocksThrottleReasons", handle, &reasons);
    put("gpu_throttled", code, (reasons & nvml::kSlowdowns) == 0 ? 0 : 1);
    put("gpu_power_capped", code, (reasons & nvml::kPowerCap) == 0 ? 0 : 1);
    return gauges;
  }

  JsonArray instancesOf(nvml::Handle handle) const {
    JsonArray uuids;
    unsigned most = 0;
    api_.call("nvmlDeviceGetMaxMigDeviceCount", handle, &most);
    for (unsigned index = 0; index < most; ++index) {
      if (nvml::Handle instance = nullptr; answers("nvmlDeviceGetMigDeviceHandleByIndex", handle, index, &instance))
        uuids.emplace_back(textOf(instance, "nvmlDeviceGetUUID"));
    }
    return uuids;
  }

  JsonObject measure(nvml::Handle handle, JsonObject gpu) const {
    unsigned mode = 0;
    unsigned pending = 0;
    const bool isMig = answers("nvmlDeviceGetMigMode", handle, &mode, &pending) && mode != 0;
    if (isMig) gpu["instances"] = instancesOf(handle);
    gpu["gauges"] = gaugesOf(handle, isMig);
    if (const auto processes = api_.processesOn(handle)) {
      gpu["processes"] = jsonArray(*processes, [](const nvml::Process& process) {
        return JsonObject{{"pid", process.pid},
                          {"bytes", process.memory == nvml::kNotAvailable ? Json() : Json(process.memory)}};
      });
    }
    return gpu;
  }

  [[noreturn]] void forwardXids(nvml::EventSet events) {
    constexpr unsigned kWaitMilliseconds = 10'000;
    while (true) {
      nvml::Event event{};
      const int code = api_.call("nvmlEventSetWait_v2", events, &event, kWaitMilliseconds);
      const Instant time = currentTime();
      const auto gpu = std::ranges::find(gpus_, event.device, &NamedHandle::first);
      if (code != nvml::kSuccess || event.type != nvml::kXidEvent || gpu == gpus_.end()) {
        // With a lost GPU the wait fails at once.
        std::this_thread::sleep_for(std::chrono::milliseconds(code == nvml::kTimeout ? 1 : 100));
        continue;
      }
      const std::scoped_lock lock(mutex_);
      if (told_.emplace(event.device, event.data).second)
        line_.writeAll(formatJsonLine(
            JsonObject{{"xid", event.data}, {"time", time.time_since_epoch().count()}, {"gpu", gpu->second}}));
    }
  }

  using NamedHandle = std::pair<nvml::Handle, JsonObject>;

  const NvmlLibrary& api_;
  const Descriptor& line_;
  std::vector<NamedHandle> gpus_;
  bool listsAll_ = true;
  std::string unopened_;
  std::mutex mutex_;
  /// Since the last answer. One fault can raise the same Xid hundreds of times.
  std::set<std::pair<nvml::Handle, uint64_t>> told_;
};

}  // namespace

void serveNvml(const std::string& library, const SystemTree& tree, const Descriptor& line) {
  const NvmlLibrary api(library, tree);
  if (!api.isInstalled()) {
    line.writeAll(formatJsonLine(JsonObject{{"problem", library + " is not installed"}, {"installed", false}}));
    return;
  }
  unsigned count = 0;
  int code = api.call("nvmlInit_v2");
  if (code == nvml::kSuccess) code = api.call("nvmlDeviceGetCount_v2", &count);
  if (code != nvml::kSuccess) {
    line.writeAll(formatJsonLine(JsonObject{{"problem", "NVML does not start: " + api.describe(code)}}));
    return;
  }
  NvmlService service(api, line);
  service.open(count);
  service.listenForXids();
  for (char request = 0; TEMP_FAILURE_RETRY(read(line.get(), &request, 1)) == 1;) service.answer();
  // The listener still uses the service. The kernel closes the driver's handles.
  _exit(EXIT_SUCCESS);
}

}  // namespace inquest
