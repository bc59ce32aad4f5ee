#include "investigate/recording/run_history.h"

#include "base/text.h"
#include "investigate/monitoring.h"
#include "investigate/recording/run_document.h"
#include "os/small_files.h"
#include "prometheus/remote_series.h"
#include "prometheus/usage_series.h"
#include "readers/recorded/progress_series.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "store/recording/part_files.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

bool hasMetric(const Usage& usage, std::string_view prefix) {
  return std::ranges::any_of(usage.series, [&](const Series& series) { return series.key.metric.starts_with(prefix); });
}

void addStepsOfLog(std::string_view log, Usage& grid) {
  std::map<SeriesKey, std::map<Instant, Point>> found;
  ProgressSeries progress({}, [&](const SeriesKey& key, Instant time, double value) {
    if (time < grid.from || time >= grid.to || !(std::abs(value) < 1e30)) return;
    const Instant bucket = time - (time - grid.from) % grid.width;
    found[key].emplace(bucket, Point{bucket}).first->second.add(Point::of(bucket, value));
  });
  // A buffer's lines come within a moment of each other, and say nothing of the time between their steps.
  constexpr std::chrono::milliseconds kSameMoment(5);
  size_t batch = 0;
  std::optional<Instant> last;
  for (const std::string_view line : split(log, '\n')) {
    const auto time = instantAt(Json(line.substr(0, line.find(' '))), "");
    if (!time) continue;
    const auto offset = static_cast<size_t>(line.data() - log.data());
    if (last && *time - *last > kSameMoment) progress.addLines(log.substr(batch, offset - batch), *last);
    if (!last || *time - *last > kSameMoment) batch = offset;
    last = time;
  }
  if (last) progress.addLines(log.substr(batch), *last);
  for (const auto& [key, points] : found) {
    Series& series = grid.series.emplace_back(Series{key});
    for (const auto& [time, point] : points) series.points.push_back(point);
  }
}

void addPrometheusUsage(const HistorySources& sources, Usage& grid, std::vector<Absence>& absent) {
  const ServiceClient prometheus("Prometheus", sources.settings.prometheus, sources.settings.path);
  GpuSelection place = gpusOfReport(sources.report);
  const std::vector<Part>& parts = sources.recording.parts;
  // Anyone could otherwise read any node's series by naming it.
  if (!sources.isScheduled && !std::ranges::all_of(parts, &Part::isVouched)) return;
  for (const Part& part : parts) {
    if (part.isVouched) place.nodes.insert(part.node);
  }
  if (place.nodes.empty()) return;
  const bool isOptedOut = std::ranges::count(absent, "resources", &Absence::what) > 0;
  if (isOptedOut) return;
  std::vector<Absence> more = hasMetric(grid, "gpu_") ? std::vector<Absence>() : addGpuUsage(prometheus, place, grid);
  absent.insert(absent.begin(), more.begin(), more.end());
  more = addSiteUsage(prometheus, sources.settings.siteSeries, place, sources.report.run.id, grid);
  absent.insert(absent.end(), more.begin(), more.end());
}

void addRecordedSeries(const HistorySources& sources, Usage& grid, std::vector<Absence>& absent) {
  const RemoteSeries remote(sources.settings);
  std::mutex mutex;
  std::string problem;
  readSeries(sources.recording.parts, grid, [&](const Part& part) {
    std::unique_lock lock(mutex);
    // Each of a thousand parts would wait for the same outage.
    if (!problem.empty()) return ChunkPoints();
    lock.unlock();
    auto points = remote.read(std::string(baseName(part.folder)), grid);
    lock.lock();
    if (!points) problem = points.error().message;
    return std::move(points).value_or(ChunkPoints());
  });
  if (!problem.empty()) absent.push_back({"series", "they are kept at series.url, which failed: " + problem});
}

/// A dump of a pause that the run came out of would pass for the cause of whatever came later.
bool isOutdatedDump(const Part& part, const std::string& name, bool stalls) {
  const std::string start = fmt::format("{}dump-", kEvidencePrefix);
  if (!name.starts_with(start)) return false;
  const auto number = parseInteger(name.substr(start.size(), name.find('.') - start.size())).value_or(0);
  return !stalls ||
         modificationTime(part.pathOf(fmt::format("{}{}.stacks.txt", start, std::min<int64_t>(number, INT32_MAX) + 1)));
}

void addSavedEvidence(const Recording& recording, int attempt, std::vector<BundledFile>& files) {
  const std::vector<std::string> folders = sourceFoldersOf(recording);
  const bool stalls = std::ranges::any_of(recording.ofAttempt(attempt).parts, &Part::isStalled);
  for (size_t index = 0; index < folders.size(); ++index) {
    const Part& part = recording.parts[index];
    for (const std::string& name : part.attempt == attempt ? namesIn(part.folder) : std::vector<std::string>()) {
      if (!name.starts_with(kEvidencePrefix) || isOutdatedDump(part, name, stalls)) continue;
      // A user's process wrote it, so its custody is the user's.
      files.push_back({folders[index] + name.substr(kEvidencePrefix.size()),
                       readRegularFile(part.pathOf(name)).value_or(""),
                       containsAny(name, {"stacks", "flight"}) ? "job" : "node"});
    }
  }
}

}  // namespace

std::optional<TimeRange> lifeOf(const HistorySources& sources, Instant now) {
  const Run& run = sources.report.run;
  if (!sources.recording.parts.empty())
    return TimeRange{sources.recording.start(), sources.recording.isLive() ? now : sources.recording.until()};
  if (!run.start || run.state == RunState::kPending) return std::nullopt;
  return TimeRange{*run.start, std::max(run.end.value_or(now), *run.start)};
}

Usage usageOver(const HistorySources& sources, TimeRange range, size_t buckets, std::vector<Absence>& absent) {
  Usage grid = gridOver(range.from, range.to, buckets);
  addRecordedSeries(sources, grid, absent);
  grid.devices = devicesOf(sources.recording);
  for (const Part& part : sources.recording.parts) {
    for (const Json& event : part.events) {
      const auto [rank, stage] = std::pair(integerAt(event, "rank"), integerAt(event, "stage"));
      if (stage && rank) grid.stages[static_cast<int>(*rank)] = static_cast<int>(*stage);
    }
  }
  if (!hasMetric(grid, "step")) addStepsOfLog(sources.timedLog, grid);
  if (!sources.settings.prometheus.url.empty()) addPrometheusUsage(sources, grid, absent);
  return grid;
}

std::string runDocumentAsText(JsonObject document, std::optional<Scheduler> besideScheduler, const Report& report) {
  document["beside_scheduler"] = besideScheduler.has_value();
  if (besideScheduler) {
    document["scheduler"] = nameOf(*besideScheduler);
    document["job"] = report.run.id;
    document["namespace"] = orNull(report.run.space);
  }
  return formatJson(document);
}

std::vector<BundledFile> historyAsEvidence(const HistorySources& sources, int attempt,
                                           std::optional<Scheduler> besideScheduler, Instant now) {
  constexpr size_t kMostPoints = 400'000;
  constexpr size_t kFewestBuckets = 60;
  constexpr size_t kMostBuckets = 300;
  const Recording& recording = sources.recording;
  std::vector<BundledFile> files;
  std::vector<Absence> absent;
  if (!recording.parts.empty()) {
    JsonObject document = runDocumentOf(recording, attempt, now);
    absent = absencesIn(document);
    files.push_back(
        {std::string(kRunFile), runDocumentAsText(std::move(document), besideScheduler, sources.report), "job"});
    addSavedEvidence(recording, attempt, files);
  }
  if (const auto life = lifeOf(sources, now)) {
    const size_t buckets = std::clamp(kMostPoints / (countSeries(recording.parts) + 1), kFewestBuckets, kMostBuckets);
    if (const Usage usage = usageOver(sources, *life, buckets, absent); !usage.series.empty())
      files.push_back({std::string(kUsageFile), usageAsDocument(usage), "job"});
  }
  return files;
}

void placeInPods(Recording& recording, std::span<const Allocation> allocation) {
  std::map<std::string_view, std::string_view> nodeByPod;
  for (const Allocation& place : allocation) {
    if (!place.pod.empty() && !place.node.empty()) nodeByPod[place.pod] = place.node;
  }
  for (Part& part : recording.parts) {
    if (nodeByPod.contains(part.pod)) part.node = nodeByPod[part.pod];
  }
}

void addHistory(Inquiry& inquiry, Recording recording, const Settings& settings, Instant now) {
  if (recording.parts.empty() && inquiry.progressLog().empty() && settings.prometheus.url.empty()) return;
  const Report& report = inquiry.judge();
  placeInPods(recording, report.allocation);
  for (BundledFile& file : historyAsEvidence({recording, report, settings, inquiry.progressLog()},
                                             recording.lastAttempt(), Scheduler::kKubernetes, now))
    inquiry.add(std::move(file));
}

}  // namespace inquest
