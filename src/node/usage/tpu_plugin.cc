#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "node/usage/tpu_sources.h"
#include "os/http_client.h"
#include "readers/prometheus_line.h"

namespace inquest {
namespace {

/// Each is given for the container that holds the chip, and with "_node" for every chip.
constexpr auto kPluginMetrics = std::to_array<std::pair<std::string_view, const char*>>(
    {{"duty_cycle", "tpu_duty_cycle"}, {"memory_used", "tpu_memory"}, {"memory_total", "tpu_memory_total"}});

void addPluginLine(const PrometheusLine& line, TpuChips& chips) {
  // "<instance>-<chip>". GKE's plugin for GPUs uses the same names, with a UUID here.
  const std::string_view id = line.label({"accelerator_id"});
  const auto number = parseInteger(id.substr(id.rfind('-') + 1));
  if (!number || *number > INT32_MAX || id.starts_with("GPU-") || !std::isfinite(line.value)) return;
  for (const auto& [name, metric] : kPluginMetrics) {
    if (line.name != name && line.name != fmt::format("{}_node", name)) continue;
    TpuChip& chip = chips[static_cast<int>(*number)];
    chip.model = line.label({"model"});
    if (line.label({"pod"}).empty()) {
      chip.gauges.try_emplace(metric, line.value);
      continue;
    }
    chip.space = line.label({"namespace"});
    chip.pod = line.label({"pod"});
    chip.gauges[metric] = line.value;
  }
}

}  // namespace

Result<TpuChips> askTpuPlugin(const std::string& url, Duration patience) {
  const bool hasPath = std::ranges::count(url, '/') > 2;
  const auto answer =
      sendHttp({.url = hasPath ? url : url + "/metrics", .timeout = patience, .largestBody = size_t{4} << 20U});
  if (!answer) return failure("record.tpu_url does not answer: " + steadyReason(answer.error()));
  if (!answer->ok()) return failure(fmt::format("record.tpu_url answers with status {}", answer->status));
  return parseTpuPlugin(answer->body);
}

Result<TpuChips> parseTpuPlugin(std::string_view metrics) {
  TpuChips chips;
  for (const std::string_view text : split(metrics, '\n')) {
    if (const auto line = parsePrometheusLine(text)) addPluginLine(*line, chips);
  }
  if (chips.empty()) return failure("record.tpu_url lists no chip");
  for (auto& [number, chip] : chips) {
    for (const auto& [name, metric] : kPluginMetrics)
      chip.gauges.try_emplace(metric, failure("the device plugin does not report it"));
  }
  return chips;
}

}  // namespace inquest
