#include "investigate/recording/saved_page.h"

#include "investigate/recording/log_lines.h"
#include "investigate/recording/run_details.h"
#include "investigate/recording/run_document.h"
#include "investigate/rendering.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "report/charts.h"
#include "report/json_report.h"
#include "report/page.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

/// The start and the end of each log, and the lines around each citation.
std::vector<ShownLine> linesToSave(std::span<const RunLog> logs, const Json& report) {
  constexpr size_t kMostLines = 20'000;
  constexpr uint64_t kAround = 30;
  const uint64_t share = std::max<uint64_t>(kMostLines / std::max<size_t>(logs.size(), 1), 8);
  std::multimap<std::string, uint64_t> cited;
  for (const std::string_view list : {"timeline", "findings", "advisories", "ruled_out"}) {
    for (const Json& entry : itemsAt(report, list))
      cited.emplace(textAt(entry, "source"), integerAt(entry, "line").value_or(1));
  }
  std::vector<ShownLine> lines;
  for (const RunLog& log : logs) {
    std::map<uint64_t, ShownLine> chosen;
    const auto take = [&](uint64_t from, uint64_t count) {
      for (ShownLine& line : readLines(log, from, count)) chosen.emplace(line.number, std::move(line));
    };
    const uint64_t last = lastLineOf(log);
    take(1, share / 4);
    take(last - std::min(last, share * 3 / 4), share);
    for (auto [citation, end] = cited.equal_range(log.source); citation != end; ++citation)
      take(citation->second - std::min(citation->second, kAround), 2 * kAround);
    for (auto& [number, line] : chosen) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

std::string savedPageOf(const Investigation& found) {
  const Bundle& bundle = found.bundle.value();
  const Report whole = soleReportOf(found);
  const Json report = reportAsJson(whole);
  const Json document = documentIn(bundle, kRunFile);
  std::vector<RunLog> logs;
  addLogsOf(bundle, whole.allocation, logs);
  const Instant start = whole.run.start.value_or(bundle.now);
  const Usage usage =
      usageOf(documentIn(bundle, kUsageFile)).value_or(gridOver(start, whole.run.end.value_or(start), 1));
  JsonObject details = detailsOf(document, report, logs);
  if (Json& created = details["run"].at("created"); created.is_null()) created = formatRfc3339(start);
  return pageWithData(JsonObject{{"details", details},
                                 {"report", report},
                                 {"series", usageAsCharts(usage, absencesIn(document))},
                                 // The bundle is redacted already, if that was wanted.
                                 {"lines", linesAsJson(linesToSave(logs, report), /*redacts=*/false)}});
}

}  // namespace inquest
