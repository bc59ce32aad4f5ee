#include "prometheus/remote_series.h"

#include <snappy.h>

#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

constexpr std::string_view kMeanMetric = "inquest_run_value";
constexpr std::chrono::milliseconds kTick(1);

/// A point that stands for several values has a sample in each of these too.
struct Spread {
  std::string_view metric;
  std::string_view statistic;
  double (*of)(const Point&);
};
constexpr auto kSpreads = std::to_array<Spread>(
    {{"inquest_run_value_min", "min", [](const Point& point) { return static_cast<double>(point.min); }},
     {"inquest_run_value_max", "max", [](const Point& point) { return static_cast<double>(point.max); }},
     {"inquest_run_value_others_sum", "sum",
      [](const Point& point) { return point.sum() - static_cast<double>(point.mean); }},
     {"inquest_run_value_others", "count", [](const Point& point) { return point.count - 1.0; }}});

/// As prompb's TimeSeries, whose labels must be sorted.
void addTimeSeries(protozero::pbf_writer& request, const std::map<std::string_view, std::string>& labels,
                   std::span<const Point> points, double (*valueOf)(const Point&)) {
  if (points.empty()) return;
  protozero::pbf_writer series(request, 1);
  for (const auto& [name, value] : labels) {
    if (value.empty()) continue;
    protozero::pbf_writer label(series, 1);
    label.add_string(1, name.data(), name.size());
    label.add_string(2, shortened(wellFormed(value), 1000));
  }
  for (const Point& point : points) {
    protozero::pbf_writer sample(series, 2);
    sample.add_double(1, valueOf(point));
    sample.add_int64(2, point.time.time_since_epoch() / kTick);
  }
}

std::string rangeOfPart(std::string_view metric, const std::string& part, Duration width) {
  return fmt::format("{}{{part={}}}[{}ms]", metric, packJson(Json(part)), width / kTick);
}

double valueOfSample(std::span<const Json> pair) {
  const std::string text = pair.size() == 2 ? textAt(pair[1], "") : "";
  double value = NAN;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

struct Bucketed {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double count = 0;

  void add(std::string_view statistic, double value) {
    if (statistic.starts_with("min")) min = std::min(min, value);
    if (statistic.starts_with("max")) max = std::max(max, value);
    if (statistic.starts_with("sum")) sum += value;
    if (statistic.starts_with("count")) count += value;
  }
};

std::vector<std::vector<Point>> pointsOfAnswer(const Json& answer, const Usage& grid) {
  constexpr int64_t kMostSeries = 100'000;
  std::map<std::pair<size_t, int64_t>, Bucketed> found;
  for (const Json& series : itemsAt(answer, "data.result")) {
    const int64_t number = integerAt(series, "metric.series").value_or(-1);
    const std::string statistic = textAt(series, "metric.statistic");
    for (const Json& sample : itemsAt(series, "values")) {
      const auto pair = itemsAt(sample, "");
      const double value = valueOfSample(pair);
      if (!std::isfinite(value) || number < 0 || number >= kMostSeries) continue;
      const Instant last(std::llround(numberAt(pair[0], "").value_or(0) * 1000) * kTick);
      if (last >= grid.from && last < grid.to) found[{number, (last - grid.from) / grid.width}].add(statistic, value);
    }
  }
  std::vector<std::vector<Point>> all(found.empty() ? 0 : found.rbegin()->first.first + 1);
  for (const auto& [place, bucket] : found) {
    if (bucket.count >= 1 && bucket.count < UINT32_MAX && bucket.min <= bucket.max)
      all[place.first].push_back({grid.from + place.second * grid.width, static_cast<float>(bucket.min),
                                  static_cast<float>(bucket.max), static_cast<float>(bucket.sum / bucket.count),
                                  static_cast<uint32_t>(bucket.count)});
  }
  return all;
}

ServiceSettings forWriting(const StoreSettings& store) {
  ServiceSettings service = store.series;
  service.url = store.seriesWriteUrl;
  return service;
}

}  // namespace

RemoteSeries::RemoteSeries(const Settings& settings)
    : reader_("the store of series", settings.store.series, settings.path),
      writer_("the store of series", forWriting(settings.store), settings.path) {}

Result<bool> RemoteSeries::write(const std::string& run, const std::string& part,
                                 std::span<const Series> series) const {
  std::string message;
  protozero::pbf_writer request(message);
  for (size_t number = 0; const auto& [key, points] : series) {
    std::map<std::string_view, std::string> labels = {{"__name__", std::string(kMeanMetric)},
                                                      {"run", run},
                                                      {"part", part},
                                                      {"series", std::to_string(number++)},
                                                      {"metric", key.metric},
                                                      {"scope", std::string(nameOf(key.scope))},
                                                      {"node", key.node},
                                                      {"device", key.device},
                                                      {"rank", key.rank < 0 ? "" : std::to_string(key.rank)},
                                                      {"pod", key.pod}};
    addTimeSeries(request, labels, points, [](const Point& point) { return static_cast<double>(point.mean); });
    std::vector<Point> several;
    std::ranges::copy_if(points, std::back_inserter(several), [](const Point& point) { return point.count > 1; });
    for (const Spread& spread : kSpreads) {
      labels["__name__"] = spread.metric;
      addTimeSeries(request, labels, several, spread.of);
    }
  }
  if (message.empty()) return true;
  std::string body;
  snappy::Compress(message.data(), message.size(), &body);
  return writer_
      .send({.method = "POST",
             .headers = {"Content-Type: application/x-protobuf", "Content-Encoding: snappy",
                         "X-Prometheus-Remote-Write-Version: 0.1.0"},
             .body = std::move(body)})
      .and_then([&](const HttpResponse& answer) -> Result<bool> {
        // Thanos says 409 where the others say 400, and what is too large will stay so.
        if (answer.ok() || answer.status == 400 || answer.status == 409 || answer.status == 413) return answer.ok();
        return tl::unexpected(writer_.errorOf(answer));
      });
}

Result<Json> RemoteSeries::query(std::string path, const Query& form) const {
  return reader_.json({.method = "POST",
                       .url = std::move(path),
                       .headers = {"Content-Type: application/x-www-form-urlencoded"},
                       .body = formatQuery(form).substr(1)});
}

Result<int64_t> RemoteSeries::count(const std::string& part, Instant from, Instant to) const {
  const std::string range = rangeOfPart(kMeanMetric, part, to - from + std::chrono::seconds(2));
  return query("/api/v1/query", {{"query", fmt::format("sum(count_over_time({}))", range)},
                                 {"time", formatRfc3339(to + std::chrono::seconds(1))}})
      .map([](const Json& answer) {
        const auto result = itemsAt(answer, "data.result");
        const double value = result.empty() ? 0 : valueOfSample(itemsAt(result.front(), "value"));
        return std::isfinite(value) ? static_cast<int64_t>(std::llround(value)) : 0;
      });
}

Result<std::vector<std::vector<Point>>> RemoteSeries::read(const std::string& part, const Usage& grid) const {
  std::vector<std::string> terms;
  const auto ask = [&](std::string_view function, std::string_view metric, std::string_view statistic) {
    terms.push_back(fmt::format(R"(label_replace(max by (series) ({}_over_time({})), "statistic", "{}", "", ""))",
                                function, rangeOfPart(metric, part, grid.width), statistic));
  };
  for (const Spread& spread : kSpreads) {
    ask(spread.statistic, kMeanMetric, spread.statistic);
    ask(spread.statistic == "count" ? "sum" : spread.statistic, spread.metric,
        fmt::format("{} of spread", spread.statistic));
  }
  // Prometheus 2 counts a sample on a range's first edge, and 3 does not. No sample lies on an odd millisecond.
  return query("/api/v1/query_range", {{"query", fmt::to_string(fmt::join(terms, " or "))},
                                       {"start", formatRfc3339(grid.from + grid.width - kTick)},
                                       {"end", formatRfc3339(grid.to - kTick)},
                                       {"step", fmt::format("{}ms", grid.width / kTick)}})
      .map([&](const Json& answer) { return pointsOfAnswer(answer, grid); });
}

}  // namespace inquest
