#include "report/charts.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/recorded/usage_document.h"
#include "report/heat_map.h"
#include "report/metric_names.h"

namespace inquest {
namespace {

constexpr size_t kMostLines = 8;
using ChartMembers = std::vector<const Series*>;

double secondsOfSpan(Duration span) { return std::chrono::duration<double>(span).count(); }

JsonArray valuesOfPoints(std::span<const Point> points, const Usage& grid, float Point::* field) {
  JsonArray values(static_cast<size_t>((grid.to - grid.from) / grid.width));
  for (const Point& point : points) {
    if (point.count > 0)
      values.at(static_cast<size_t>((point.time - grid.from) / grid.width)) = shortNumber(point.*field);
  }
  return values;
}

class ChartWriter {
 public:
  explicit ChartWriter(const Usage& usage) : usage_(usage) {
    for (const Series& series : usage.series) {
      if (!series.points.empty()) byMetric_[series.key.metric].push_back(&series);
    }
    for (const UsedDevice& used : usage.devices) indexes_[{used.node, deviceKey(used.device)}] = used.device.index;
    for (auto& [metric, members] : byMetric_)
      std::ranges::sort(members, {}, [&](const Series* series) {
        return std::tuple(series->key.device.empty() ? series->key.rank : 0, std::string_view(series->key.node),
                          indexOf(series->key), series);
      });
  }

  JsonArray charts() const {
    std::vector<std::string> metrics;
    for (const auto& [metric, members] : byMetric_) {
      if (!isLimitMetric(metric)) metrics.push_back(metric);
    }
    std::ranges::stable_sort(metrics, {}, [](const std::string& metric) { return nameOfMetric(metric).place; });
    return jsonArray(metrics, [&](const std::string& metric) { return chartOf(metric); });
  }

  bool hasSamples(const std::string& what) const {
    const auto next = byMetric_.lower_bound(what);
    return next != byMetric_.end() &&
           (next->first == what || (isOneOf(what, {"gpu", "tpu"}) && next->first.starts_with(what)));
  }

  /// Three times the usual distance of the sparsest sampled series.
  Duration longestGap() const {
    Duration usual = usage_.width;
    for (const auto& [metric, members] : byMetric_) {
      const std::vector<Point>& points = members.front()->points;
      if (points.size() < 3 || metric.starts_with("phase.") || metric.starts_with("app.")) continue;
      std::vector<Duration> gaps;
      for (size_t index = 1; index < points.size(); ++index)
        gaps.push_back(points[index].time - points[index - 1].time);
      std::ranges::sort(gaps);
      usual = std::max(usual, gaps[gaps.size() * 3 / 4]);
    }
    return std::max<Duration>(3 * usual, std::chrono::seconds(12));
  }

 private:
  std::optional<int> indexOf(const SeriesKey& key) const {
    const auto found = indexes_.find({key.node, key.device});
    return found == indexes_.end() ? std::nullopt : found->second;
  }

  std::string labelOf(const SeriesKey& key) const {
    if (const auto index = indexOf(key))
      return fmt::format("{} {} {}", key.node, key.metric.starts_with("tpu") ? "TPU" : "GPU", *index);
    if (!key.device.empty()) return std::string(trim(key.node + " " + key.device));
    if (key.rank >= 0) return fmt::format("rank {}", key.rank);
    return key.pod.empty() ? key.node : key.pod;
  }

  Json limitOf(std::string_view metric) const {
    const auto found = byMetric_.find(metric);
    if (found == byMetric_.end()) return nullptr;
    float most = 0;
    for (const Series* series : found->second) most = std::max(most, series->points.back().max);
    return shortNumber(most);
  }

  JsonObject chartOf(const std::string& metric) const {
    const ChartMembers& members = byMetric_.at(metric);
    const MetricName name = nameOfMetric(metric);
    std::vector<Point> all(static_cast<size_t>((usage_.to - usage_.from) / usage_.width));
    for (const Series* series : members) {
      for (const Point& point : series->points) {
        Point& bucket = all.at(static_cast<size_t>((point.time - usage_.from) / usage_.width));
        bucket.time = point.time;
        bucket.add(point);
      }
    }
    const HeatMap heat(members, usage_);
    const auto outlier = heat.outlier();
    JsonArray rows;
    for (const Series* series : members) {
      const SeriesKey& key = series->key;
      const bool isDrawn = members.size() <= kMostLines || outlier == rows.size();
      rows.emplace_back(
          JsonObject{{"label", labelOf(key)},
                     {"node", orNull(key.node)},
                     {"device", key.scope == Measures::kSite ? Json() : orNull(key.device)},
                     {"rank", key.rank < 0 ? Json() : Json(key.rank)},
                     {"mean", isDrawn ? Json(valuesOfPoints(series->points, usage_, &Point::mean)) : Json()}});
    }
    JsonObject chart{{"metric", metric},
                     {"title", name.title},
                     {"group", name.group},
                     {"unit", name.unit},
                     {"scope", nameOf(members.front()->key.scope)},
                     {"limit", limitOf(name.limit)},
                     {"outlier", orNull(outlier)}};
    chart["min"] = valuesOfPoints(all, usage_, &Point::min);
    chart["mean"] = valuesOfPoints(all, usage_, &Point::mean);
    chart["max"] = valuesOfPoints(all, usage_, &Point::max);
    chart["members"] = std::move(rows);
    chart["heat"] = members.size() > kMostLines ? heat.asJson() : Json();
    return chart;
  }

  const Usage& usage_;
  std::map<std::string, ChartMembers, std::less<>> byMetric_;
  std::map<std::pair<std::string, std::string>, std::optional<int>> indexes_;
};

}  // namespace

Json usageAsCharts(const Usage& usage, std::span<const Absence> absent) {
  const ChartWriter writer(usage);
  JsonArray missing;
  std::set<std::string> said;
  for (const auto& [what, why] : absent) {
    if (!writer.hasSamples(what) && !isLimitMetric(what) && said.insert(what).second)
      missing.emplace_back(JsonObject{{"what", what}, {"title", nameOfMetric(what).title}, {"why", why}});
  }
  JsonObject answer{{"schema", "inquest.series/v1"},
                    {"from", secondsOfSpan(usage.from.time_since_epoch())},
                    {"step", secondsOfSpan(usage.width)},
                    {"points", (usage.to - usage.from) / usage.width},
                    {"longest_gap", secondsOfSpan(writer.longestGap())},
                    {"absent", missing}};
  answer["charts"] = writer.charts();
  return answer;
}

}  // namespace inquest
