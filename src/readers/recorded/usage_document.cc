#include "readers/recorded/usage_document.h"

#include <cmath>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

constexpr int64_t kMostBuckets = 5000;

int rankOfJson(const Json& value, std::string_view path) {
  return static_cast<int>(std::clamp<int64_t>(integerAt(value, path).value_or(-1), -1, INT32_MAX - 1));
}

std::string seriesAsLine(const Series& series, const Usage& usage) {
  std::string line = formatJsonLine(seriesKeyAsJson(series.key));
  line.resize(line.size() - 2);
  line += R"(,"points":[)";
  for (const Point& point : series.points) {
    fmt::format_to(std::back_inserter(line), "{}[{},{},{:.7g}", &point == series.points.data() ? "" : ",",
                   (point.time - usage.from) / usage.width, point.count, point.mean);
    if (point.min != point.max) fmt::format_to(std::back_inserter(line), ",{:.7g},{:.7g}", point.min, point.max);
    line += ']';
  }
  return line + "]}";
}

std::vector<Point> pointsOfJson(std::span<const Json> rows, const Usage& usage) {
  std::vector<Point> points;
  for (const Json& row : rows) {
    const auto fields = itemsAt(row, "");
    const auto at = [&](size_t index) {
      const auto number = index < fields.size() ? numberAt(fields[index], "") : std::nullopt;
      return number && std::abs(*number) <= std::numeric_limits<float>::max() ? number : std::nullopt;
    };
    const auto [bucket, count, mean] = std::tuple(at(0), at(1), at(2));
    if (!bucket || !count || !mean || *bucket < 0 || *bucket >= kMostBuckets || *count < 1 || *count > UINT32_MAX)
      continue;
    const Instant time = usage.from + usage.width * static_cast<int64_t>(*bucket);
    if (time < usage.to && (points.empty() || time > points.back().time))
      points.push_back({time, static_cast<float>(at(3).value_or(*mean)), static_cast<float>(at(4).value_or(*mean)),
                        static_cast<float>(*mean), static_cast<uint32_t>(*count)});
  }
  return points;
}

}  // namespace

std::optional<double> numberAt(const Json& value, std::string_view path) {
  const Json& found = valueAt(value, path);
  return found.is_number() && std::isfinite(found.to_number<double>()) ? std::optional(found.to_number<double>())
                                                                       : std::nullopt;
}

double shortNumber(float value) {
  if (value == std::trunc(value) || std::abs(value) < 1e-15F) return value;
  const double scale = std::pow(10.0, std::max(5 - std::floor(std::log10(std::abs(double{value}))), 0.0));
  return std::round(value * scale) / scale;
}

JsonObject seriesKeyAsJson(const SeriesKey& key) {
  JsonObject json{{"metric", key.metric}, {"scope", nameOf(key.scope)}};
  if (!key.node.empty()) json["node"] = key.node;
  if (!key.device.empty()) json["device"] = key.device;
  if (key.rank >= 0) json["rank"] = key.rank;
  if (!key.pod.empty()) json["pod"] = key.pod;
  return json;
}

SeriesKey seriesKeyOf(const Json& json) {
  return {textAt(json, "metric"),   enumNamed<Measures>(textAt(json, "scope")).value_or(Measures::kRun),
          textAt(json, "node"),     textAt(json, "device"),
          rankOfJson(json, "rank"), textAt(json, "pod")};
}

JsonObject usedDeviceAsJson(const UsedDevice& used) {
  const Device& device = used.device;
  return {{"node", used.node},
          {"uuid", orNull(device.uuid)},
          {"pci", orNull(device.pci)},
          {"index", orNull(device.index)},
          {"model", orNull(device.model)},
          {"driver_version", orNull(device.driverVersion)},
          {"held", used.isHeld},
          {"ranks", jsonArray(used.ranks, std::identity())}};
}

UsedDevice usedDeviceOf(const Json& json) {
  const int index = rankOfJson(json, "index");
  UsedDevice used{
      textAt(json, "node"),
      {textAt(json, "uuid"), canonicalPci(textAt(json, "pci")), index < 0 ? std::nullopt : std::optional(index),
       textAt(json, "model"), textAt(json, "driver_version")},
      textAt(json, "held") == "true"};
  for (const Json& rank : itemsAt(json, "ranks")) {
    if (rankOfJson(rank, "") >= 0) used.ranks.push_back(rankOfJson(rank, ""));
  }
  return used;
}

std::string usageAsDocument(const Usage& usage) {
  const auto stageAsJson = [](const auto& entry) { return JsonObject{{"rank", entry.first}, {"stage", entry.second}}; };
  std::string text = formatJsonLine(JsonObject{{"schema", kUsageSchema},
                                               {"from", formatRfc3339(usage.from)},
                                               {"step_milliseconds", usage.width / std::chrono::milliseconds(1)},
                                               {"buckets", (usage.to - usage.from) / usage.width},
                                               {"devices", jsonArray(usage.devices, usedDeviceAsJson)},
                                               {"stages", jsonArray(usage.stages, stageAsJson)}});
  text.resize(text.size() - 2);
  text += R"(,"series":[)";
  for (const Series& series : usage.series)
    text.append(&series == usage.series.data() ? "\n" : ",\n").append(seriesAsLine(series, usage));
  return text + "\n]}\n";
}

std::optional<Usage> usageOf(const Json& document) {
  const auto from = instantAt(document, "from");
  const std::chrono::milliseconds width(integerAt(document, "step_milliseconds").value_or(0));
  const int64_t buckets = integerAt(document, "buckets").value_or(0);
  if (textAt(document, "schema") != kUsageSchema || !from || width.count() < 1 || width > std::chrono::days(365) ||
      buckets < 1 || buckets > kMostBuckets)
    return std::nullopt;
  Usage usage{*from, *from + width * buckets, width};
  for (const Json& device : itemsAt(document, "devices")) usage.devices.push_back(usedDeviceOf(device));
  for (const Json& stage : itemsAt(document, "stages"))
    usage.stages[rankOfJson(stage, "rank")] = rankOfJson(stage, "stage");
  for (const Json& series : itemsAt(document, "series")) {
    if (auto points = pointsOfJson(itemsAt(series, "points"), usage); !points.empty())
      usage.series.push_back({seriesKeyOf(series), std::move(points)});
  }
  return usage;
}

bool readUsage(const JsonDocument& document, Notes& notes) {
  const std::string schema = textAt(document.value, "schema");
  if (!schema.starts_with("inquest.usage/")) return false;
  notes.log().usage = usageOf(document.value);
  if (!notes.log().usage)
    notes.addGap(1, schema == kUsageSchema ? "its from, step_milliseconds or buckets is missing or out of range"
                                           : "a newer inquest wrote it, as " + shortened(schema, 40));
  return true;
}

}  // namespace inquest
