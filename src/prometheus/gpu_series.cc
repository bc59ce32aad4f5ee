#include "prometheus/gpu_series.h"

#include <fmt/format.h>

#include "prometheus/matchers.h"
#include "readers/document.h"

namespace inquest {
namespace {

constexpr std::string_view kGpuMetrics =
    "DCGM_FI_DEV_(XID_ERRORS?|ECC_DBE_VOL_TOTAL|ROW_REMAP_FAIL(URE|ED)|ROW_REMAP_PENDING|FB_USED|FB_FREE)";

Result<JsonArray> querySeries(const ServiceClient& prometheus, const std::string& matchers, Instant from, Instant to,
                              std::string& warning) {
  const Query form{
      {"query", fmt::format("{{__name__=~\"{}\",{}}}[{}s]", kGpuMetrics, matchers,
                            std::max<int64_t>(std::chrono::ceil<std::chrono::seconds>(to - from).count(), 1))},
      {"time", formatRfc3339(to)}};
  return prometheus
      .json({.method = "POST",
             .url = "/api/v1/query",
             .headers = {"Content-Type: application/x-www-form-urlencoded"},
             .body = formatQuery(form).substr(1),
             .largestBody = size_t{128} << 20U})
      .map([&](const Json& answer) {
        if (const auto warnings = textsAt(answer, "warnings"); !warnings.empty()) warning = warnings.front();
        return jsonArray(itemsAt(answer, "data.result"), std::identity());
      });
}

/// A run of equal samples keeps its first and its last.
void thinSamples(Json& series) {
  const auto samples = itemsAt(series, "values");
  const auto valueOf = [&](size_t index) {
    const auto pair = itemsAt(samples[index], "");
    return pair.empty() ? Json() : pair.back();
  };
  JsonArray kept;
  for (size_t index = 0; index < samples.size(); ++index) {
    if (index == 0 || index + 1 == samples.size() || valueOf(index) != valueOf(index - 1) ||
        valueOf(index) != valueOf(index + 1))
      kept.push_back(samples[index]);
  }
  if (!samples.empty()) series.at("values") = std::move(kept);
}

}  // namespace

Result<Json> fetchGpuSeries(const ServiceClient& prometheus, const GpuSelection& gpus, Instant from, Instant to,
                            std::string& warning) {
  const auto ask = [&](const std::string& matchers) { return querySeries(prometheus, matchers, from, to, warning); };
  std::set<std::string> uuids = gpus.uuids;
  // A scrape renames the exporter's own labels, unless it honours them.
  for (const std::string prefix : {"exported_", ""}) {
    if (!uuids.empty() || gpus.pods.empty()) break;
    auto found = ask(
        fmt::format("{},{}", anyOfLabel(prefix + "namespace", {gpus.space}), anyOfLabel(prefix + "pod", gpus.pods)));
    if (!found) return tl::unexpected(found.error());
    for (const Json& series : *found) uuids.insert(textAt(series, "metric.UUID"));
    uuids.erase("");
  }
  // A device's series from before and after the pod carry other labels, and show what was new.
  Result<JsonArray> all = uuids.empty() ? JsonArray() : ask(anyOfLabel("UUID", uuids));
  for (const std::string_view label : {"Hostname", "hostname", "node", "kubernetes_node"}) {
    if (all && all->empty() && uuids.empty() && !gpus.nodes.empty()) all = ask(anyOfLabel(label, gpus.nodes));
  }
  if (!all) return tl::unexpected(all.error());
  if (all->empty()) return failure("Prometheus has no series from dcgm-exporter for the run's devices and time");
  for (Json& series : *all) {
    thinSamples(series);
    if (!valueAt(series, "metric").is_object()) continue;
    // Which other pods had the device is not the run's to see.
    JsonObject& labels = series.at("metric").as_object();
    for (const std::string prefix : {"exported_", ""}) {
      if (gpus.pods.contains(textAt(series, fmt::format("metric.{}pod", prefix))) &&
          textAt(series, fmt::format("metric.{}namespace", prefix)) == gpus.space)
        continue;
      for (const std::string_view name : {"pod", "namespace", "container"}) labels.erase(prefix + std::string(name));
    }
  }
  return JsonObject{{"status", "success"}, {"data", JsonObject{{"resultType", "matrix"}, {"result", std::move(*all)}}}};
}

}  // namespace inquest
