#include "node/sysfs_devices.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/device.h"

namespace inquest {

std::string_view kindOfPciDevice(const SystemTree& tree, const std::string& folder) {
  constexpr int64_t kNvidia = 0x10de;
  constexpr int64_t kAmd = 0x1002;
  constexpr int64_t kIntel = 0x8086;
  constexpr int64_t kGoogle = 0x1ae0;
  const std::string type = tree.text(folder + "/class");
  // Bridges and the processor's own functions are most of a bus, and one read is enough for them.
  if (startsWithAny(type, {"0x0600", "0x0604", "0x08", "0x11", "0x13"})) return {};
  const int64_t vendor = tree.number(folder + "/vendor").value_or(0);
  if (vendor == kGoogle)
    return isOneOf(tree.text(folder + "/device"), {"0x0027", "0x005e", "0x0062", "0x0063", "0x006f", "0x0076"}) ? "tpu"
                                                                                                                : "";
  if (vendor != kNvidia && vendor != kAmd && vendor != kIntel) return {};
  if (vendor == kNvidia && type.starts_with("0x0680"))
    return tree.linkName(folder + "/driver") == "vfio-pci" ? "" : "nvswitch";
  if (!startsWithAny(type, {"0x0300", "0x0302", "0x0380", "0x1200"}) || tree.has(folder + "/physfn")) return {};
  // One that a virtual machine or another driver owns is counted, and not checked.
  const std::string driver = tree.linkName(folder + "/driver");
  if (vendor == kNvidia && driver.empty() && type.starts_with("0x0300")) return "unbound_card";
  if (vendor == kNvidia && (driver == "nvidia" || driver.empty())) return "nvidia_gpu";
  if (vendor == kAmd && (driver == "amdgpu" || (driver.empty() && !type.starts_with("0x0300")))) return "amd_gpu";
  return type.starts_with("0x0300") && driver != "vfio-pci" && vendor != kNvidia ? "" : "other_gpu";
}

std::map<std::string, std::string> amdGpuFolders(const SystemTree& tree) {
  std::map<std::string, std::string> folders;
  for (const std::string& card : tree.names("/sys/class/drm")) {
    const std::string device = fmt::format("/sys/class/drm/{}/device", card);
    if (!card.starts_with("card") || contains(card, "-") || tree.text(device + "/vendor") != "0x1002") continue;
    const std::string events = tree.text(device + "/uevent");
    const std::string pci = canonicalPci(valueOfLine(events, "PCI_SLOT_NAME="));
    if (isOneOf(valueOfLine(events, "DRIVER="), {"", "amdgpu"}) && !pci.empty()) folders.emplace(pci, device);
  }
  return folders;
}

AmdLoad amdLoadAt(const SystemTree& tree, const std::string& folder) {
  const std::vector<std::string> monitors = tree.names(folder + "/hwmon");
  const auto sensor = [&](std::initializer_list<std::string_view> files, int64_t divisor) -> std::optional<int64_t> {
    for (const std::string& monitor : monitors) {
      for (const std::string_view file : files) {
        if (const auto value = tree.number(fmt::format("{}/hwmon/{}/{}", folder, monitor, file)))
          return *value / divisor;
      }
    }
    return std::nullopt;
  };
  return {.busyPercent = tree.number(folder + "/gpu_busy_percent"),
          .memoryUsed = tree.number(folder + "/mem_info_vram_used"),
          .memoryTotal = tree.number(folder + "/mem_info_vram_total"),
          .celsius = sensor({"temp1_input", "temp2_input"}, 1000),
          .milliwatts = sensor({"power1_average", "power1_input"}, 1000),
          .megahertz = sensor({"freq1_input"}, 1'000'000),
          .linkWidth = tree.number(folder + "/current_link_width")};
}

std::string renderFileAt(const SystemTree& tree, const std::string& folder) {
  for (const std::string& file : tree.names(folder + "/drm")) {
    if (file.starts_with("renderD")) return file;
  }
  return {};
}

}  // namespace inquest
