#include <fmt/format.h>

#include "base/cursor.h"
#include "readers/nvidia/formats.h"
#include "readers/nvidia/gpu_state.h"
#include "readers/nvidia/tool_text.h"
#include "readers/prometheus_line.h"

namespace inquest::nvidia {
namespace {

/// Without "DCGM_FI_DEV_", in the old and the new spellings.
constexpr auto kExporterGauges = std::to_array<GaugeName>({
    {"XID_ERRORS", Gauge::kLastXid},
    {"XID_ERROR", Gauge::kLastXid},
    {"ROW_REMAP_FAILURE", Gauge::kRemapFailure},
    {"ROW_REMAP_FAILED", Gauge::kRemapFailure},
    {"ROW_REMAP_PENDING", Gauge::kRemapPending},
    {"RETIRED_PENDING", Gauge::kRetirementPending},
    {"RETIRED_SBE", Gauge::kRetiredPages},
    {"RETIRED_DBE", Gauge::kRetiredPages},
    {"PAGE_RETIRED_PENDING", Gauge::kRetirementPending},
    {"PAGE_RETIRED_SBE_TOTAL", Gauge::kRetiredPages},
    {"PAGE_RETIRED_DBE_TOTAL", Gauge::kRetiredPages},
    {"ECC_DBE_VOL_TOTAL", Gauge::kVolatileUncorrectable},
    {"ECC_DBE_VOL_DEV", Gauge::kVolatileUncorrectable},
    {"CLOCKS_EVENT_REASONS", Gauge::kClockReasons},
    {"CLOCK_THROTTLE_REASONS", Gauge::kClockReasons},
});

std::optional<PrometheusLine> parseSeries(std::string_view line) {
  return parsePrometheusLine(line.substr(std::min(line.find("DCGM_"), line.size())));
}

std::string nodeOfSeries(const PrometheusLine& series) {
  const std::string_view host = series.label({"kubernetes_node", "node", "nodename", "Hostname", "hostname"});
  // In a container the exporter gives the name of its pod, or Docker's id.
  const bool isContainerId = host.size() == 12 && parseInteger(host, 16);
  return isContainerId || host == "localhost" || contains(host, "dcgm") ? std::string() : std::string(host);
}

}  // namespace

void readDcgmExporter(std::span<const NumberedLine> lines, Notes& notes) {
  GpuStates gpus;
  for (const NumberedLine& line : lines) {
    const auto series = parseSeries(line.text);
    if (!series) {
      if (&line == &lines.back() && line.text.starts_with("DCGM_") && contains(line.text, "{gpu="))
        notes.addGap(line.number, "dcgm-exporter's scrape is cut short", "curl -s localhost:9400/metrics");
      continue;
    }
    const std::string_view uuid = series->label({"UUID", "uuid", "gpu_uuid"});
    const std::string_view index = series->label({"gpu"});
    if (uuid.empty() && index.empty()) continue;
    const std::string node = nodeOfSeries(*series);
    GpuState& gpu = gpus.at(fmt::format("{} {} {}", node, uuid, index), node, line.number);
    gpu.read(Gauge::kUuid, "UUID", uuid, line.number);
    gpu.read(Gauge::kIndex, "gpu", index, line.number);
    gpu.read(Gauge::kPci, "pci_bus_id", series->label({"pci_bus_id"}), line.number);
    gpu.read(Gauge::kModel, "modelName", series->label({"modelName"}), line.number);
    gpu.read(Gauge::kDriver, "driver", series->label({"DCGM_FI_DRIVER_VERSION"}), line.number);
    constexpr double kFirstPlaceholder = 0x7ffffff0;
    if (!(series->value >= 0 && series->value < kFirstPlaceholder)) continue;
    const auto value = static_cast<int64_t>(series->value);
    if (Cursor name(series->name); name.take("DCGM_FI_DEV_")) {
      const auto* known = std::ranges::find(kExporterGauges, name.rest(), &GaugeName::name);
      if (known != kExporterGauges.end()) gpu.read(known->gauge, series->name, std::to_string(value), line.number);
    } else if (name.take("DCGM_EXP_XID_ERRORS") && value > 0) {
      gpu.read(Gauge::kLastXid, fmt::format("{} is {} for xid", series->name, value), series->label({"xid"}),
               line.number);
    }
  }
  gpus.report(notes);
}

}  // namespace inquest::nvidia
