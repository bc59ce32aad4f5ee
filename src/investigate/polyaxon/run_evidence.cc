#include "investigate/polyaxon/run_evidence.h"

#include <charconv>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_ends.h"
#include "os/settings_file.h"
#include "polyaxon/replicas.h"
#include "readers/recorded/polyaxon_document.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

constexpr std::string_view kMainContainer = "polyaxon-main";
constexpr size_t kLongestContainerLog = size_t{16} << 20U;

struct ArchivedPod {
  std::string node;
  std::optional<Instant> last;
  std::map<std::string, TextEnds> logs;
};

std::string plainNameAt(const Json& line, std::string_view key, std::string_view otherwise) {
  const std::string name = textAt(line, key);
  return isNodeName(name) ? name : std::string(otherwise);
}

std::map<std::string, ArchivedPod> podsInLines(const JsonArray& lines, const PolyaxonAttempt& attempt) {
  std::map<std::string, ArchivedPod> pods;
  for (const Json& line : lines) {
    const auto time = instantAt(line, "timestamp");
    const std::string container = plainNameAt(line, "container", kMainContainer);
    // A sidecar's errors are not the run's.
    if (!(time ? attempt.holds(*time) : attempt.to == Instant::max()) ||
        (container != kMainContainer && !container.starts_with("polyaxon-init")))
      continue;
    ArchivedPod& pod = pods[plainNameAt(line, "pod", "run")];
    if (pod.node.empty()) pod.node = plainNameAt(line, "node", "");
    pod.last = std::max(pod.last, time);
    pod.logs.try_emplace(container, kLongestContainerLog)
        .first->second.add(
            fmt::format("{}{}{}\n", time ? formatRfc3339(*time) : "", time ? " " : "", textAt(line, "value")));
  }
  return pods;
}

std::string modelRevisionOf(const PolyaxonRun& run, const Json& main) {
  std::string revision = entryAt(main, "environment.annotations", "inquest/model-revision");
  for (const Json& variable : itemsAt(main, "container.env")) {
    if (revision.empty() && isOneOf(textAt(variable, "name"), {"INQUEST_MODEL_REVISION", "MODEL_REVISION"}))
      revision = textAt(variable, "value");
  }
  return revision.empty() ? textAt(run.record, "inputs.model_revision") : revision;
}

/// The metric is empty for a name that is not known. None of them measures the run alone.
SeriesKey keyOfResource(std::string_view name, const std::string& node) {
  if (name == "cpu") return {"host_cpu", Measures::kHost, node};
  if (name == "memory") return {"host_memory_percent", Measures::kHost, node};
  if (name == "load") return {"host_load", Measures::kHost, node};
  const auto parts = split(name, '_');
  if (parts.size() < 3 || parts[0] != "gpu" || !parseInteger(parts[1])) return {};
  const std::string device = fmt::format("index-{}", parts[1]);
  if (name.ends_with("_memory_used")) return {"gpu_memory", Measures::kDevice, node, device};
  if (name.ends_with("_memory_free")) return {"gpu_memory_free", Measures::kDevice, node, device};
  return parts[2] == "utilization" ? SeriesKey{"gpu_utilization", Measures::kDevice, node, device} : SeriesKey();
}

std::vector<Point> samplesInTable(std::string_view table, const PolyaxonAttempt& attempt) {
  std::vector<Point> samples;
  for (const std::string_view row : split(table, '\n')) {
    const auto fields = split(trim(row), '|');
    if (fields.size() != 3) continue;
    const auto time = instantAt(Json(fields[1]), "");
    float value = NAN;
    std::from_chars(fields[2].data(), fields[2].data() + fields[2].size(), value);
    if (time && attempt.holds(*time) && std::isfinite(value)) samples.push_back(Point::of(*time, value));
  }
  std::ranges::stable_sort(samples, {}, &Point::time);
  return samples;
}

}  // namespace

PolyaxonLogs logsOfAttempt(const JsonArray& lines, const PolyaxonAttempt& attempt, bool hasOnePod) {
  auto pods = podsInLines(lines, attempt);
  PolyaxonLogs logs;
  for (const auto& [name, pod] : pods) logs.lastOutput = std::max(logs.lastOutput, pod.last);
  if (hasOnePod)
    logs.replacedPods = std::erase_if(pods, [&](const auto& pod) { return pod.second.last < logs.lastOutput; });
  for (auto& [name, pod] : pods) {
    logs.pods.emplace_back(JsonObject{{"pod", name}, {"node", orNull(pod.node)}});
    const bool hasStarted = pod.logs.contains(std::string(kMainContainer));
    for (auto& [container, text] : pod.logs) {
      if (container == kMainContainer || !hasStarted)
        logs.files.push_back({fmt::format("pods/{}/{}.log", name, container), text.finish(), "job", false, true});
    }
  }
  return logs;
}

BundledFile polyaxonDocumentOf(const PolyaxonRun& run, const PolyaxonAttempt& attempt, const JsonArray& pods) {
  const auto replicas = replicasOf(run.compiled());
  const Json main = replicas.empty() ? Json() : replicas.front().spec;
  const auto conditionAsJson = [](const Json& condition) {
    JsonObject kept;
    for (const char* key : {"last_transition_time", "type", "reason", "message"}) kept[key] = valueAt(condition, key);
    return kept;
  };
  const JsonObject document{{"schema", kPolyaxonSchema},
                            {"uuid", run.name.uuid},
                            {"name", orNull(textAt(run.record, "name"))},
                            {"user", orNull(textAt(run.record, "user"))},
                            {"namespace", run.space},
                            {"attempt", attempt.number},
                            {"image", orNull(textAt(main, "container.image"))},
                            {"model_revision", orNull(modelRevisionOf(run, main))},
                            {"conditions", jsonArray(attempt.conditions, conditionAsJson)},
                            {"pods", pods},
                            {"inputs", valueAt(run.record, "inputs")},
                            {"polyaxonfile", run.operation()}};
  // A run holds a token with which it can post any status, so this is no more trusted than its output.
  return {std::string(kPolyaxonFile), formatJson(document), "job", false, true};
}

Usage usageOfAttempt(const JsonArray& resources, const PolyaxonAttempt& attempt, const std::string& node) {
  constexpr size_t kBuckets = 300;
  std::vector<Series> sampled;
  Instant first = Instant::max();
  Instant last = Instant::min();
  for (const Json& resource : resources) {
    Series series{keyOfResource(textAt(resource, "name"), node), samplesInTable(textAt(resource, "data"), attempt)};
    if (series.key.metric.empty() || series.points.empty()) continue;
    first = std::min(first, series.points.front().time);
    last = std::max(last, series.points.back().time);
    sampled.push_back(std::move(series));
  }
  if (sampled.empty()) return {};
  // It samples every 10 s, and finer buckets would be mostly empty.
  const auto samples = static_cast<size_t>((last - first) / std::chrono::seconds(10));
  Usage usage = gridOver(first, last, std::min(samples, kBuckets));
  for (const Series& series : sampled) {
    std::vector<Point>& points = usage.series.emplace_back(Series{series.key}).points;
    for (const Point& sample : series.points) {
      const Instant start = usage.from + usage.width * ((sample.time - usage.from) / usage.width);
      if (points.empty() || points.back().time != start) points.push_back({start});
      points.back().add(sample);
    }
  }
  return usage;
}

}  // namespace inquest
