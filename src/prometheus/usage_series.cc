#include "prometheus/usage_series.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/url.h"
#include "prometheus/matchers.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

struct DcgmUsage {
  std::string_view metric;
  std::string_view field;
  double factor = 1;
};

constexpr double kMebibyte = 1 << 20;
// The first shows whether a selector finds the run at all.
constexpr auto kDcgmUsage =
    std::to_array<DcgmUsage>({{"gpu_memory", "DCGM_FI_DEV_FB_USED", kMebibyte},
                              {"gpu_utilization", "DCGM_FI_DEV_GPU_UTIL"},
                              {"gpu_temperature", "DCGM_FI_DEV_GPU_TEMP"},
                              {"gpu_power", "DCGM_FI_DEV_POWER_USAGE"},
                              {"gpu_clock", "DCGM_FI_DEV_SM_CLOCK"},
                              {"gpu_link_width", "DCGM_FI_DEV_PCIE_LINK_WIDTH"},
                              {"gpu_throttled", "DCGM_FI_DEV_CLOCK(S_EVENT|_THROTTLE)_REASONS"}});
constexpr std::string_view kStatisticLabel = "inquest_statistic";

int64_t millisecondsOfGrid(const Usage& grid) { return grid.width / std::chrono::milliseconds(1); }

/// One query gives the minimum, the maximum and the mean of each bucket, so that a spike is kept.
Result<Json> queryBuckets(const ServiceClient& prometheus, const std::string& range, const Usage& grid) {
  std::vector<std::string> parts;
  for (const std::string_view statistic : {"min", "max", "avg"})
    parts.push_back(
        fmt::format(R"(label_replace({0}_over_time({1}), "{2}", "{0}", "", ""))", statistic, range, kStatisticLabel));
  const Query form{{"query", fmt::to_string(fmt::join(parts, " or "))},
                   {"start", formatRfc3339(grid.from + grid.width)},
                   {"end", formatRfc3339(grid.to)},
                   {"step", fmt::format("{}ms", millisecondsOfGrid(grid))}};
  return prometheus.json({.method = "POST",
                          .url = "/api/v1/query_range",
                          .headers = {"Content-Type: application/x-www-form-urlencoded"},
                          .body = formatQuery(form).substr(1),
                          .timeout = std::chrono::seconds(15),
                          .largestBody = size_t{128} << 20U});
}

void addBuckets(const Json& answer, Usage& grid, const std::function<SeriesKey(const Json& labels)>& keyOf,
                const std::function<double(double)>& convert) {
  std::map<SeriesKey, std::map<int64_t, Point>> found;
  const int64_t buckets = (grid.to - grid.from) / grid.width;
  for (const Json& series : itemsAt(answer, "data.result")) {
    std::map<int64_t, Point>& points = found[keyOf(valueAt(series, "metric"))];
    const bool isMean = entryAt(series, "metric", kStatisticLabel) == "avg";
    for (const Json& sample : itemsAt(series, "values")) {
      const auto pair = itemsAt(sample, "");
      const std::string text = pair.size() == 2 ? textAt(pair[1], "") : "";
      double value = NAN;
      std::from_chars(text.data(), text.data() + text.size(), value);
      if (!(std::abs(value) < 1e30)) continue;
      const double end =
          numberAt(pair[0], "").value_or(0) * 1e6 - static_cast<double>(grid.from.time_since_epoch().count());
      const int64_t bucket = std::llround(end / static_cast<double>(grid.width.count())) - 1;
      if (bucket < 0 || bucket >= buckets) continue;
      const Point one = Point::of(grid.from + bucket * grid.width, convert(value));
      Point& point = points.emplace(bucket, one).first->second;
      point = {one.time, std::min(point.min, one.min), std::max(point.max, one.max), isMean ? one.mean : point.mean, 1};
    }
  }
  for (const auto& [key, points] : found) {
    Series& series = grid.series.emplace_back(Series{key});
    for (const auto& [bucket, point] : points) series.points.push_back(point);
  }
}

/// The surest first. All but those by node name the run's own GPUs.
std::vector<std::string> selectorsFor(const GpuSelection& gpus) {
  std::vector<std::string> selectors;
  if (!gpus.uuids.empty()) return {anyOfLabel("UUID", gpus.uuids)};
  for (const std::string prefix : {"exported_", ""}) {
    if (!gpus.pods.empty())
      selectors.push_back(
          fmt::format("{},{}", anyOfLabel(prefix + "namespace", {gpus.space}), anyOfLabel(prefix + "pod", gpus.pods)));
  }
  if (!selectors.empty() || gpus.nodes.empty()) return selectors;
  // dcgm-exporter has renamed it.
  return {anyOfLabel("Hostname", gpus.nodes), anyOfLabel("hostname", gpus.nodes)};
}

SeriesKey keyOfGpuLabels(std::string_view metric, const Json& labels, bool isHeld, Usage& grid) {
  const std::string node = textAt(labels, valueAt(labels, "Hostname").is_null() ? "hostname" : "Hostname");
  SeriesKey key{std::string(metric), Measures::kDevice, node, textAt(labels, "UUID")};
  if (std::ranges::none_of(grid.devices, [&](const UsedDevice& used) { return used.device.uuid == key.device; })) {
    const int64_t index = std::clamp<int64_t>(integerAt(labels, "gpu").value_or(0), 0, UINT16_MAX);
    grid.devices.push_back({key.node,
                            {key.device, canonicalPci(textAt(labels, "pci_bus_id")), static_cast<int>(index),
                             textAt(labels, "modelName"), textAt(labels, "DCGM_FI_DRIVER_VERSION")},
                            isHeld});
  }
  return key;
}

std::vector<Absence> addDcgmUsage(const ServiceClient& prometheus, const std::string& selector, Usage& grid) {
  // The hardware's slowdown, both thermal ones and the power brake.
  constexpr uint64_t kThrottleBits = 0xe8;
  const bool isHeld = !startsWithAny(selector, {"Hostname", "hostname"});
  std::vector<Absence> absent;
  for (const DcgmUsage& wanted : kDcgmUsage) {
    const auto answer = queryBuckets(
        prometheus, fmt::format(R"({{__name__=~"{}",{}}}[{}ms])", wanted.field, selector, millisecondsOfGrid(grid)),
        grid);
    if (!answer) return {{"gpu", answer.error().message}};
    if (itemsAt(*answer, "data.result").empty()) {
      if (&wanted == kDcgmUsage.data())
        return {{"gpu", "Prometheus has no series from dcgm-exporter for the run's devices and time"}};
      absent.push_back({std::string(wanted.metric), fmt::format("dcgm-exporter does not export {}", wanted.field)});
    }
    addBuckets(
        *answer, grid, [&](const Json& labels) { return keyOfGpuLabels(wanted.metric, labels, isHeld, grid); },
        [&](double value) {
          if (wanted.metric != "gpu_throttled") return value * wanted.factor;
          return value >= 0 && value < 1e15 && (static_cast<uint64_t>(value) & kThrottleBits) != 0 ? 1.0 : 0.0;
        });
  }
  return absent;
}

std::string filledQuery(std::string query, const GpuSelection& place, const std::string& job) {
  const auto inside = [](const std::string& quoted) { return quoted.substr(1, quoted.size() - 2); };
  const std::map<std::string, std::string> values{{"{nodes}", inside(patternForAny(place.nodes))},
                                                  {"{pods}", inside(patternForAny(place.pods))},
                                                  {"{namespace}", inside(packJson(Json(place.space)))},
                                                  {"{job}", inside(packJson(Json(job)))}};
  for (size_t at = query.find('{'); at != std::string::npos; at = query.find('{', at + 1)) {
    const auto found = values.find(query.substr(at, query.find('}', at) + 1 - at));
    if (found == values.end()) continue;
    query.replace(at, found->first.size(), found->second);
    at += found->second.size() - 1;
  }
  return query;
}

}  // namespace

std::vector<Absence> addGpuUsage(const ServiceClient& prometheus, const GpuSelection& gpus, Usage& grid) {
  std::vector<Absence> absent;
  for (const std::string& selector : selectorsFor(gpus)) {
    const size_t before = grid.series.size();
    absent = addDcgmUsage(prometheus, selector, grid);
    if (grid.series.size() > before || !absent.front().why.starts_with("Prometheus has no")) break;
  }
  return absent;
}

std::vector<Absence> addSiteUsage(const ServiceClient& prometheus, std::span<const SiteSeries> queries,
                                  const GpuSelection& place, const std::string& job, Usage& grid) {
  constexpr int64_t kLooksPerBucket = 20;
  std::vector<Absence> absent;
  for (const SiteSeries& site : queries) {
    const std::string metric = fmt::format("site.{}.{}", site.name, site.unit);
    const int64_t width = std::max<int64_t>(millisecondsOfGrid(grid), 1000);
    const auto answer = queryBuckets(prometheus,
                                     fmt::format("({})[{}ms:{}ms]", filledQuery(site.query, place, job), width,
                                                 std::max<int64_t>(width / kLooksPerBucket, 1000)),
                                     grid);
    if (!answer || itemsAt(*answer, "data.result").empty()) {
      absent.push_back({metric, answer ? "its query has no answer for this run and time" : answer.error().message});
      continue;
    }
    const auto keyOf = [&](const Json& labels) {
      std::vector<std::string> values;
      for (const auto& label : labels.is_object() ? labels.get_object() : JsonObject()) {
        if (std::string_view(label.key()) != kStatisticLabel) values.push_back(textAt(label.value(), ""));
      }
      return SeriesKey{
          metric, Measures::kSite, {}, values.empty() ? site.name : fmt::to_string(fmt::join(values, " "))};
    };
    addBuckets(*answer, grid, keyOf, std::identity());
  }
  return absent;
}

}  // namespace inquest
