#include "server/dashboard/run_views.h"

#include <charconv>

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/recording/log_lines.h"
#include "investigate/recording/run_details.h"
#include "investigate/recording/run_document.h"
#include "investigate/recording/run_history.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/recorded/run_document.h"
#include "report/charts.h"
#include "report/comparison.h"
#include "server/dashboard/site_links.h"
#include "server/recorded_parts.h"
#include "server/replies.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

/// Reads a query's numbers, and remembers the first that is wrong.
class QueryNumbers {
 public:
  explicit QueryNumbers(const Query& query) : query_(query) {}

  std::optional<double> between(std::string_view name, double least, double most) {
    const std::string text = fieldOf(query_, name);
    if (text.empty()) return std::nullopt;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most) return value;
    if (!refused) refused = refusal(400, fmt::format("{} must be a number from {} to {}", name, least, most));
    return std::nullopt;
  }

  std::optional<Instant> time(std::string_view name) {
    constexpr double kLatest = 1e10;
    const auto seconds = between(name, 0, kLatest);
    return seconds ? std::optional(Instant(std::chrono::round<Duration>(std::chrono::duration<double>(*seconds))))
                   : std::nullopt;
  }

  std::optional<HttpReply> refused;

 private:
  const Query& query_;
};

HttpReply logPage(std::span<const ShownLine> lines, std::optional<uint64_t> focus, std::optional<LinePlace> next) {
  return packedReply(JsonObject{{"schema", "inquest.log_lines/v1"},
                                {"lines", linesAsJson(lines, /*redacts=*/true)},
                                {"focus", orNull(focus)},
                                {"next", next ? Json(fmt::format("{}:{}", next->log, next->line)) : Json()}});
}

HttpReply searchOfLogs(std::span<const RunLog> logs, const LineFilter& filter, const std::string& after, size_t limit) {
  constexpr size_t kLongestSearch = 1000;
  const auto place = split(after.empty() ? std::string_view("0:0") : after, ':');
  const auto [log, line] = std::pair(parseInteger(place.front()), parseInteger(place.back()));
  if (place.size() != 2 || !(log >= 0 && line >= 0)) return refusal(400, "after must be the next of an earlier page");
  if (filter.text.size() > kLongestSearch || contains(filter.text, "\n"))
    return refusal(400, "q must be one line of at most 1000 bytes");
  const FoundLines found = searchLines(logs, filter, {static_cast<size_t>(*log), static_cast<uint64_t>(*line)}, limit);
  return logPage(found.lines, {}, found.next);
}

}  // namespace

Json RunViews::View::document() const {
  if (!recording.parts.empty()) return runDocumentOf(recording, recording.lastAttempt(), currentTime());
  return bundle ? documentIn(*bundle, kRunFile) : Json();
}

std::vector<RunLog> RunViews::View::logs() const {
  std::vector<RunLog> all;
  addLogsOf(recording, all);
  if (bundle) {
    addLogsOf(*bundle, place.allocation, all);
  } else if (!recording.parts.empty()) {
    all.push_back(
        {.source = std::string(kRunFile),
         .text = std::make_shared<std::string>(runDocumentAsText(document().as_object(), std::nullopt, place))});
  }
  return all;
}

std::string_view RunViews::View::timedLog() const { return bundle ? timedLogIn(*bundle, report) : std::string_view(); }

std::shared_ptr<const Bundle> RunViews::bundleOf(const RunRecord& run) {
  constexpr size_t kMostKept = 2;
  const StoredFile latest = site_.filesOf(run.id).latestBundle().value_or(StoredFile());
  const std::string key = fmt::format("{} {} {}", latest.name, latest.size, formatRfc3339(latest.modified));
  std::unique_lock lock(mutex_);
  for (const auto& [known, bundle] : bundles_) {
    if (known == key) return bundle;
  }
  // Held only for a large one, so that many readers unpack it once, and small ones wait for none.
  if (latest.size < size_t{1} << 20U) lock.unlock();
  auto read = site_.filesOf(run.id).readLatestBundle(BundleOrigin::kAnyone);
  if (!lock) lock.lock();
  if (!read || !*read) return nullptr;
  if (bundles_.size() == kMostKept) bundles_.pop_back();
  return bundles_.emplace_front(key, std::make_shared<Bundle>(std::move(**read))).second;
}

RunViews::View RunViews::viewOf(const RunRecord& run) {
  View view{recordingOf(site_, run), site_.filesOf(run.id).readReport()};
  view.place = placeInReport(view.report);
  placeInPods(view.recording, view.place.allocation);
  if (!run.root.is_null() || view.recording.parts.empty()) view.bundle = bundleOf(run);
  return view;
}

Usage RunViews::usageIn(const View& view, std::optional<Instant> from, std::optional<Instant> to, size_t points,
                        std::vector<Absence>& absent) const {
  const HistorySources sources{view.recording, view.place, site_.settings, view.timedLog(), view.bundle != nullptr};
  const Instant now = currentTime();
  const auto life = lifeOf(sources, now);
  if (!life) return gridOver(now, now, 1);
  // Nothing outside the run's own time is its reader's to see.
  const Instant start = std::clamp(from.value_or(life->from), life->from, std::max(life->to, life->from));
  Usage usage =
      usageOver(sources, {start, std::clamp(to.value_or(life->to), start, std::max(life->to, start))}, points, absent);
  if (view.recording.parts.empty() && site_.settings.prometheus.url.empty())
    absent.push_back(
        {"resources", "neither `inquest run` nor an agent recorded this run, and prometheus.url is not set"});
  return usage;
}

HttpReply RunViews::details(const RunRecord& run, const Json& row) {
  const View view = viewOf(run);
  JsonObject details = detailsOf(view.document(), view.report, view.logs());
  details["run"] = row;
  details["links"] = linksOfRun(site_.settings.serve.links, run, view.place, view.recording);
  if (run.scheduler == Scheduler::kKubernetes && !run.root.is_null()) {
    const std::vector<StoredPod> pods = site_.store.podsOf(run.id);
    const Json& submitted = valueAt(run.root, "spec").is_null() && !pods.empty() ? pods.front().pod : run.root;
    details["spec"] = formatJson(JsonObject{{"apiVersion", valueAt(submitted, "apiVersion")},
                                            {"kind", valueAt(submitted, "kind")},
                                            {"spec", valueAt(submitted, "spec")}});
  }
  if (view.bundle) {
    JsonArray& marks = details["marks"].as_array();
    marks.insert(
        marks.begin(),
        JsonObject{{"kind", "state"}, {"time", formatRfc3339(run.created)}, {"end", nullptr}, {"text", "Submitted"}});
  }
  return packedReply(details);
}

HttpReply RunViews::series(const RunRecord& run, const Query& query) {
  QueryNumbers numbers(query);
  const auto [from, to] = std::pair(numbers.time("from"), numbers.time("to"));
  const auto points = static_cast<size_t>(numbers.between("points", 1, 2000).value_or(500));
  if (auto refused = numbers.refused ? numbers.refused : refuseOtherParameters(query, {"from", "to", "points"}))
    return *refused;
  const View view = viewOf(run);
  std::vector<Absence> absent = absencesIn(view.document());
  const Usage usage = usageIn(view, from, to, points, absent);
  return packedReply(usageAsCharts(usage, absent));
}

HttpReply RunViews::logs(const RunRecord& run, const Query& query) {
  QueryNumbers numbers(query);
  const auto line = numbers.between("line", 0, 1e12);
  const auto time = numbers.time("time");
  const auto rank = numbers.between("rank", 0, 1e9);
  const auto limit = static_cast<size_t>(numbers.between("limit", 1, 2000).value_or(200));
  if (auto refused = numbers.refused ? numbers.refused
                                     : refuseOtherParameters(query, {"source", "line", "time", "q", "rank", "node",
                                                                     "pod", "container", "after", "limit"}))
    return *refused;
  const LineFilter filter{fieldOf(query, "q"),         fieldOf(query, "source"),
                          fieldOf(query, "node"),      fieldOf(query, "pod"),
                          fieldOf(query, "container"), rank ? std::optional(static_cast<int>(*rank)) : std::nullopt};
  const std::vector<RunLog> all = viewOf(run).logs();
  const auto log = filter.source.empty() ? all.begin() : std::ranges::find(all, filter.source, &RunLog::source);
  if (log == all.end()) return filter.source.empty() ? logPage({}, {}, {}) : refusal(404, "the run has no such log");
  if (filter.rank || !(filter.text + filter.node + filter.pod + filter.container).empty())
    return searchOfLogs(all, filter, fieldOf(query, "after"), limit);
  if (line) return logPage(readLines(*log, static_cast<uint64_t>(*line), limit), {}, {});
  const auto focus = time ? lineAtTime(*log, *time) : std::nullopt;
  const uint64_t end = focus ? *focus + limit / 2 : lastLineOf(*log);
  return logPage(readLines(*log, end + 1 - std::min<uint64_t>(end, limit), limit), focus, {});
}

HttpReply RunViews::comparison(const RunRecord& a, const RunRecord& b) {
  constexpr size_t kBuckets = 300;
  const auto compared = [&](const RunRecord& run) {
    const View view = viewOf(run);
    const Json document = view.document();
    std::vector<Absence> absent = absencesIn(document);
    return ComparedRun{run.id, run.label.empty() ? run.name : run.label, detailsOf(document, view.report, {})["facts"],
                       usageIn(view, {}, {}, kBuckets, absent)};
  };
  return jsonReply(compareRuns(compared(a), compared(b)));
}

}  // namespace inquest
