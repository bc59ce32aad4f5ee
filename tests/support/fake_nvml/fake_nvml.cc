// A stand-in for libnvidia-ml.so.1. It answers from the file that FAKE_NVML_STATE names, in which "{host}" stands for
// the host's name. Each line is "NAME VALUE", where NAME is "count", "init", "hang" or such as "2.remap_pending".
// It reads the file again for each sample, and raises "1.xid 79" once for as long as that line stands.

#include <nvml.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <utility>

#include "node/nvml_abi.h"

namespace {

namespace ours = inquest::nvml;

static_assert(sizeof(ours::PciInfo) == sizeof(nvmlPciInfo_t) &&
              offsetof(ours::PciInfo, id) == offsetof(nvmlPciInfo_t, busId));
static_assert(sizeof(ours::Utilization) == sizeof(nvmlUtilization_t) && sizeof(ours::Memory) == sizeof(nvmlMemory_t));
static_assert(sizeof(ours::Process) == sizeof(nvmlProcessInfo_t) &&
              sizeof(ours::FieldValue) == sizeof(nvmlFieldValue_t));
static_assert(ours::SramStatus().version == nvmlEccSramErrorStatus_v1 &&
              ours::FabricInfo().version == nvmlGpuFabricInfo_v2);
static_assert(sizeof(ours::FabricRegistration) == sizeof(nvmlGpuFabricInfo_t) &&
              offsetof(ours::FabricInfo, healthMask) == offsetof(nvmlGpuFabricInfo_v2_t, healthMask));
static_assert(ours::kRecoveryActionField == NVML_FI_DEV_GET_GPU_RECOVERY_ACTION &&
              ours::kMostLinks == NVML_NVLINK_MAX_LINKS);
static_assert(ours::kNoPermission == NVML_ERROR_NO_PERMISSION && ours::kTooSmall == NVML_ERROR_INSUFFICIENT_SIZE);
static_assert(ours::kDriverNotLoaded == NVML_ERROR_DRIVER_NOT_LOADED && ours::kGpuLost == NVML_ERROR_GPU_IS_LOST);
static_assert(ours::kResetRequired == NVML_ERROR_RESET_REQUIRED && ours::kBlocked == NVML_ERROR_OPERATING_SYSTEM);
static_assert(ours::kVersionMismatch == NVML_ERROR_LIB_RM_VERSION_MISMATCH);
static_assert(ours::kNotSupported == NVML_ERROR_NOT_SUPPORTED && ours::kTimeout == NVML_ERROR_TIMEOUT &&
              ours::kNoSuchFunction == NVML_ERROR_FUNCTION_NOT_FOUND);
static_assert(sizeof(ours::Event) == sizeof(nvmlEventData_t) &&
              offsetof(ours::Event, data) == offsetof(nvmlEventData_t, eventData) &&
              offsetof(ours::Process, memory) == offsetof(nvmlProcessInfo_t, usedGpuMemory));
static_assert(ours::kXidEvent == nvmlEventTypeXidCriticalError && ours::kSmClock == NVML_CLOCK_SM &&
              ours::kNotAvailable == static_cast<uint64_t>(NVML_VALUE_NOT_AVAILABLE));
static_assert(ours::kPowerCap == nvmlClocksEventReasonSwPowerCap &&
              ours::kSlowdowns ==
                  (nvmlClocksThrottleReasonHwSlowdown | nvmlClocksEventReasonSwThermalSlowdown |
                   nvmlClocksThrottleReasonHwThermalSlowdown | nvmlClocksThrottleReasonHwPowerBrakeSlowdown));

/// Events are awaited in a thread of their own.
std::map<std::string, unsigned>& state() {
  thread_local std::map<std::string, unsigned> values;
  return values;
}

void load() {
  const char* variable = std::getenv("FAKE_NVML_STATE");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  std::string path = variable == nullptr ? "" : variable;
  if (std::array<char, 64> host{};
      path.find("{host}") != std::string::npos && gethostname(host.data(), host.size()) == 0)
    path.replace(path.find("{host}"), 6, host.data());
  state().clear();
  std::ifstream file(path);
  for (std::string name; file >> name;) file >> state()[name];
}

void enterDriver() {
  // 2 is a sleep in the kernel, which no signal ends.
  for (load(); state()["hang"] != 0; load()) {
    if (state()["hang"] == 2) static_cast<void>(signal(SIGTERM, SIG_IGN));
    usleep(50'000);
  }
  if (state()["crash"] != 0) static_cast<void>(raise(SIGKILL));
}

}  // namespace

struct nvmlDevice_st {  // NOLINT(readability-identifier-naming): NVML's name
  unsigned index;
  bool isInstance = false;
};

struct nvmlEventSet_st {  // NOLINT(readability-identifier-naming): NVML's name
  /// The last Xid that each raised.
  std::map<nvmlDevice_t, unsigned> devices;
};

namespace {

unsigned valueOf(nvmlDevice_t device, const std::string& name, unsigned usual = 0) {
  const auto found = state().find(std::to_string(device->index) + "." + name);
  return found == state().end() ? usual : found->second;
}

template <typename Value>
nvmlReturn_t answer(nvmlDevice_t device, const std::string& name, Value* value, unsigned usual = 0) {
  *value = static_cast<Value>(valueOf(device, name, usual));
  return static_cast<nvmlReturn_t>(valueOf(device, name + "_error", valueOf(device, "error")));
}

template <typename Process>
nvmlReturn_t listProcesses(nvmlDevice_t device, unsigned* count, Process* processes) {
  *count = valueOf(device, "pid") == 0 ? 0 : 1;
  processes->usedGpuMemory = valueOf(device, "process_memory");
  if (const unsigned second = valueOf(device, "second_pid"); second != 0) processes[(*count)++].pid = second;
  return answer(device, "pid", &processes->pid);
}

nvmlReturn_t copyText(const std::string& text, char* into, unsigned length) {
  into[text.copy(into, length - 1)] = '\0';
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter,
// readability-inconsistent-declaration-parameter-name): the header's

nvmlReturn_t nvmlInit_v2() {
  enterDriver();
  // NVIDIA's own stub prints one too.
  static_cast<void>(std::puts("a banner"));
  static_cast<void>(std::fflush(stdout));
  return static_cast<nvmlReturn_t>(state()["init"]);
}
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }
const char* nvmlErrorString(nvmlReturn_t) { return "the stand-in's error"; }
nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return copyText("570.86.15", version, length);
}
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  *count = state()["count"];
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  static std::map<unsigned, nvmlDevice_st> devices;
  *device = &(devices[index] = {index});
  return static_cast<nvmlReturn_t>(valueOf(*device, "handle_error"));
}
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  return copyText("00000000:" + std::to_string(device->index + 1) + "A:00.0", pci->busId, sizeof pci->busId);
}
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  const std::string number = std::to_string(10'000'000 + 100 * state()["serial"] + device->index);
  return copyText((device->isInstance ? "MIG-" : "GPU-") + number + "-2222-3333-4444-555555555555", uuid, length);
}
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char* serial, unsigned length) {
  copyText("16524" + std::to_string(10'000'000 + 100 * state()["serial"] + device->index), serial, length);
  return static_cast<nvmlReturn_t>(valueOf(device, "serial_error", valueOf(device, "error")));
}
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t, char* name, unsigned length) {
  return copyText("NVIDIA H100", name, length);
}
nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned* minor) {
  return answer(device, "minor", minor, device->index);
}
nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* mode, unsigned*) {
  return answer(device, "mig", mode);
}
nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned* count) {
  return answer(device, "most_instances", count, 7);
}
nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t* instance) {
  static std::map<unsigned, nvmlDevice_st> instances;
  *instance = &(instances[device->index] = {device->index, true});
  return index == 0 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}
nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type, nvmlEccCounterType_t counter,
                                         unsigned long long* count) {
  const bool matters = type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED && counter == NVML_VOLATILE_ECC;
  return answer(device, "ecc", count, matters ? 0 : 7);
}
nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* corrected, unsigned* uncorrected,
                                       unsigned* pending, unsigned* failed) {
  *corrected = *uncorrected = 3;
  *failed = valueOf(device, "remap_failed");
  return answer(device, "remap_pending", pending);
}
nvmlReturn_t nvmlDeviceGetRetiredPagesPendingStatus(nvmlDevice_t device, nvmlEnableState_t* pending) {
  return answer(device, "retirement_pending", pending);
}
nvmlReturn_t nvmlDeviceGetRetiredPages(nvmlDevice_t device, nvmlPageRetirementCause_t, unsigned* count,
                                       unsigned long long*) {
  *count = valueOf(device, "retired_pages");
  return *count == 0 ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}
nvmlReturn_t nvmlDeviceGetSramEccErrorStatus(nvmlDevice_t device, nvmlEccSramErrorStatus_t* status) {
  return answer(device, "sram_threshold", &status->bThresholdExceeded);
}
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int, nvmlFieldValue_t* values) {
  values->nvmlReturn = answer(device, "recovery_action", &values->value.uiVal);
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* reasons) {
  return answer(device, "clock_reasons", reasons, nvmlClocksEventReasonSwPowerCap);
}
nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t device, nvmlPstates_t* level) {
  return answer(device, "performance_state", level);
}
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return answer(device, "pcie_width", width, 16);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return answer(device, "pcie_max_width", width, 16);
}
nvmlReturn_t nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned* count) {
  return answer(device, "pcie_replays", count, 150);
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* active) {
  *active = link < valueOf(device, "nvlinks", NVML_NVLINK_MAX_LINKS) ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t* info) {
  if (state()["early_535"] != 0) return NVML_ERROR_FUNCTION_NOT_FOUND;
  info->status = NVML_SUCCESS;
  info->healthMask = valueOf(device, "fabric_route", NVML_GPU_FABRIC_HEALTH_MASK_ROUTE_UNHEALTHY_FALSE)
                     << NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY;
  return answer(device, "fabric_state", &info->state, NVML_GPU_FABRIC_STATE_COMPLETED);
}
nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t* info) {
  info->status = NVML_SUCCESS;
  return answer(device, "fabric_state", &info->state, NVML_GPU_FABRIC_STATE_COMPLETED);
}
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* load) {
  enterDriver();
  return answer(device, "utilization", &load->gpu);
}
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  memory->total = 80ULL << 30U;
  return answer(device, "memory_used", &memory->used);
}
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t, unsigned* degrees) {
  return answer(device, "temperature", degrees, 41);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  return answer(device, "power", milliwatts, 70'500);
}
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* megahertz) {
  return answer(device, type == NVML_CLOCK_SM ? "clock" : "other_clock", megahertz, type == NVML_CLOCK_SM ? 1980 : 1);
}
extern "C" nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                                nvmlProcessInfo_v2_t* processes) {
  return listProcesses(device, count, processes);
}
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  if (state()["early_535"] == 0) return listProcesses(device, count, processes);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): those drivers write these longer records
  return listProcesses(device, count, reinterpret_cast<nvmlProcessDetail_v1_t*>(processes));
}
nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t* set) {
  static nvmlEventSet_st only;
  *set = &only;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t set) {
  if ((types & nvmlEventTypeXidCriticalError) != 0) set->devices[device] = 0;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t* event, unsigned milliseconds) {
  constexpr unsigned kPause = 20;
  for (unsigned waited = 0; waited <= milliseconds; waited += kPause) {
    load();
    for (auto& [device, last] : set->devices) {
      const unsigned xid = valueOf(device, "xid");
      if (std::exchange(last, xid) == xid || xid == 0) continue;
      *event = {device, nvmlEventTypeXidCriticalError, xid, ~0U, ~0U};
      return NVML_SUCCESS;
    }
    usleep(kPause * 1000);
  }
  return NVML_ERROR_TIMEOUT;
}

// NOLINTEND(readability-identifier-naming, readability-named-parameter,
// readability-inconsistent-declaration-parameter-name)
