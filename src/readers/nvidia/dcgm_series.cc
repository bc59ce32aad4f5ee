#include <charconv>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/nvidia/formats.h"

namespace inquest::nvidia {
namespace {

using Samples = std::map<Instant, double>;

struct GpuHistory {
  Device device;
  std::string node;
  uint64_t line = 0;
  Instant firstSeen = Instant::max();
  /// Without "DCGM_FI_DEV_". A new series begins whenever a label changes, so they are joined here.
  std::map<std::string, Samples> metrics;
};

Samples samplesOf(const Json& series) {
  Samples samples;
  constexpr double kFirstPlaceholder = 0x7ffffff0;
  for (const Json& sample : itemsAt(series, "values")) {
    const auto pair = itemsAt(sample, "");
    if (pair.size() != 2 || !pair[0].is_number()) continue;
    const auto seconds = pair[0].to_number<double>();
    const std::string text = textAt(pair[1], "");
    double value = -1;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (!(value >= 0 && value < kFirstPlaceholder && seconds > 0 && seconds < 1e10)) continue;
    const Instant time(std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000)));
    samples[time] = value;
  }
  return samples;
}

std::string_view ruleForRise(std::string_view metric) {
  if (metric == "ECC_DBE_VOL_TOTAL") return "nvidia.uncorrectable_ecc";
  if (metric == "ROW_REMAP_PENDING") return "nvidia.remap_pending";
  return metric.starts_with("ROW_REMAP_FAIL") ? "nvidia.remap_failed" : "";
}

/// The Xid gauge keeps the last code for ever, and counters their count. Only a change is an event.
void readChanges(const GpuHistory& gpu, const std::string& metric, const Samples& samples, Notes& notes) {
  constexpr size_t kMostChanges = 20;
  const bool isXid = metric.starts_with("XID_ERROR");
  if (samples.empty() || (!isXid && ruleForRise(metric).empty())) return;
  // Some exporters have no Xid series until the first Xid.
  double before = isXid && samples.begin()->first > gpu.firstSeen ? 0 : samples.begin()->second;
  size_t changes = 0;
  for (const auto& [time, value] : samples) {
    const bool isEvent = isXid ? value != before && value > 0 : value > before;
    const Statement said{gpu.line,
                         fmt::format("DCGM_FI_DEV_{} went from {:g} to {:g}", metric, before, value),
                         {time, 0, LogTime::Basis::kUtc},
                         gpu.node};
    before = value;
    if (!isEvent || ++changes > kMostChanges) continue;
    if (isXid) {
      notes.addXid(static_cast<uint32_t>(value), said, gpu.device);
    } else {
      notes.addFault(ruleForRise(metric), said, gpu.device);
    }
  }
}

struct MemoryPeak {
  double share = 0;
  TimelineEntry entry;
};

void findMemoryPeak(GpuHistory& gpu, const std::string& source, MemoryPeak& peak) {
  const Samples& free = gpu.metrics["FB_FREE"];
  for (const auto& [time, used] : gpu.metrics["FB_USED"]) {
    const auto after = free.upper_bound(time);
    const double total = after == free.begin() ? 0 : used + std::prev(after)->second;
    if (total == 0 || used / total <= peak.share) continue;
    peak = {
        used / total,
        {time,
         Role::kContext,
         gpu.node,
         fmt::format("GPU memory peaked at {:.1f} of {:.1f} GiB, on {}", used / 1024, total / 1024, gpu.device.uuid),
         1,
         {source, gpu.line}}};
  }
}

}  // namespace

bool readDcgmSeries(const JsonDocument& document, Notes& notes) {
  constexpr std::string_view kPrefix = "DCGM_FI_DEV_";
  std::map<std::string, GpuHistory> gpus;
  for (const Json& series : itemsAt(document.value, "data.result")) {
    const Json& labels = valueAt(series, "metric");
    const std::string name = textAt(labels, "__name__");
    const std::string uuid = textAt(labels, "UUID");
    if (!name.starts_with(kPrefix) || uuid.empty()) continue;
    // Two exporters of one GPU may each remember another Xid.
    GpuHistory& gpu = gpus[fmt::format("{} {} {}", uuid, textAt(labels, "job"), textAt(labels, "instance"))];
    gpu.device.fillFrom({uuid,
                         canonicalPci(textAt(labels, "pci_bus_id")),
                         {},
                         textAt(labels, "modelName"),
                         textAt(labels, "DCGM_FI_DRIVER_VERSION")});
    for (const std::string_view label : {"kubernetes_node", "node", "Hostname", "hostname"}) {
      if (gpu.node.empty() && !contains(textAt(labels, label), "dcgm")) gpu.node = textAt(labels, label);
    }
    if (gpu.line == 0) gpu.line = document.lineOf(uuid);
    const Samples own = samplesOf(series);
    if (own.empty()) continue;
    gpu.metrics[name.substr(kPrefix.size())].insert(own.begin(), own.end());
    gpu.firstSeen = std::min(gpu.firstSeen, own.begin()->first);
    const std::string prefix = textAt(labels, "exported_pod").empty() ? "" : "exported_";
    if (const std::string pod = textAt(labels, prefix + "pod"); !pod.empty())
      notes.log().podDevices.push_back(
          {textAt(labels, prefix + "namespace"), pod, gpu.device, own.begin()->first, own.rbegin()->first});
  }
  MemoryPeak peak;
  for (auto& [key, gpu] : gpus) {
    notes.addDevice({gpu.node, gpu.device, false, 0, gpu.line});
    for (const auto& [metric, samples] : gpu.metrics) readChanges(gpu, metric, samples, notes);
    findMemoryPeak(gpu, notes.log().source, peak);
  }
  if (peak.share > 0) notes.log().context.push_back(std::move(peak.entry));
  return !gpus.empty();
}

}  // namespace inquest::nvidia
