#include <fmt/format.h>

#include "base/text.h"
#include "node/collectors.h"
#include "node/sysfs_devices.h"
#include "readers/document.h"

namespace inquest {

void collectExpectations(SnapshotDraft& draft, std::optional<int> configuredGpus) {
  const CheckSettings& check = draft.settings.check;
  // A partitioned AMD GPU is several GRES.
  for (const std::string& card : draft.tree.names("/sys/class/drm")) {
    if (card.starts_with("card") &&
        !isOneOf(draft.tree.text(fmt::format("/sys/class/drm/{}/device/current_compute_partition", card)), {"", "SPX"}))
      configuredGpus.reset();
  }
  draft.document["expected"] = JsonObject{{"gpus", orNull(check.gpus ? check.gpus : configuredGpus)},
                                          {"tpus", orNull(check.tpus)},
                                          {"nvlinks", orNull(check.nvlinks)},
                                          {"infiniband_ports", jsonArray(check.infinibandPorts, std::identity())},
                                          {"infiniband_rate", orNull(check.infinibandRate)},
                                          {"disk_full_percent", check.diskFullPercent}};
  // So that any machine grades this look as the node would.
  for (const auto& [name, grade] : check.grades)
    draft.list("grades").emplace_back(JsonObject{{"check", name}, {"grade", nameOf(grade)}});
  for (const SiteCheck& site : check.site)
    draft.list("site_checks")
        .emplace_back(JsonObject{{"name", site.name}, {"remedy", nameOf(site.remedy)}, {"transient", site.transient}});
}

void collectBus(SnapshotDraft& draft) {
  const std::string devices = "/sys/bus/pci/devices/";
  if (!draft.tree.has(devices)) {
    if (draft.settings.check.tpus > 0) draft.couldNotLook("tpu_count", "the PCI bus cannot be read");
    return;
  }
  std::map<std::string, std::string_view> kinds;
  bool hasComputeGpus = false;
  for (const std::string& address : draft.tree.names(devices)) {
    const std::string_view kind = kindOfPciDevice(draft.tree, devices + address);
    if (kind.empty()) continue;
    kinds[canonicalPci(address)] = kind;
    hasComputeGpus = hasComputeGpus || (kind.ends_with("_gpu") &&
                                        draft.tree.text(fmt::format("{}{}/class", devices, address)) != "0x030000");
  }
  JsonArray& bus = draft.list("bus");
  for (const auto& [address, kind] : kinds) {
    // Beside compute GPUs, a graphics card with no driver is for the console. Without any, it is a GPU that failed.
    if (kind != "unbound_card" || !hasComputeGpus)
      bus.emplace_back(JsonObject{{"address", address}, {"kind", kind == "unbound_card" ? "nvidia_gpu" : kind}});
  }
  if (const size_t chips = onBus(draft, "tpu").size(); chips > 0)
    draft.looked("tpu_count", counted(chips, "TPU device"));
}

std::vector<std::string> onBus(const SnapshotDraft& draft, std::string_view kind) {
  std::vector<std::string> addresses;
  if (!draft.document.contains("bus")) return addresses;
  for (const Json& device : draft.document.at("bus").as_array()) {
    if (textAt(device, "kind") == kind) addresses.push_back(textAt(device, "address"));
  }
  return addresses;
}

}  // namespace inquest
