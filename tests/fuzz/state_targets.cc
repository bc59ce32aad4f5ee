#include <zstd.h>

#include "base/text.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "investigate/recording/log_lines.h"
#include "investigate/recording/run_details.h"
#include "investigate/recording/run_document.h"
#include "investigate/recording/run_history.h"
#include "record/launch_facts.h"
#include "record/run_notes.h"
#include "remedy/recovery.h"
#include "remedy/retry_json.h"
#include "report/history_report.h"
#include "store/history.h"
#include "store/incident_json.h"
#include "store/recording/part_files.h"
#include "store/recording/series_chunk.h"
#include "store/state_json.h"

namespace inquest::fuzz {
namespace {

/// Changes to a packed frame would only test zstd.
std::string frameOf(std::string_view unpacked) {
  std::string frame(ZSTD_compressBound(unpacked.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), unpacked.data(), unpacked.size(), 1));
  return frame;
}

void checkRecording(std::span<const std::string> partFolders) {
  const Recording recording = loadRecording("run", partFolders, kNow);
  if (recording.parts.empty()) return;
  const int attempt = recording.lastAttempt();
  std::vector<CollectedFile> files;
  for (BundledFile& file : historyAsEvidence({recording, Report(), Settings()}, attempt, std::nullopt, kNow))
    files.push_back({std::move(file.source), std::move(file.text)});
  checkFiles(files);

  std::vector<RunLog> logs;
  addLogsOf(recording, logs);
  detailsOf(runDocumentOf(recording, attempt, kNow), Json(), logs);
  linesAsJson(searchLines(logs, {.text = "step"}, {}, 10).lines, /*redacts=*/true);
  for (const RunLog& log : logs) {
    linesAsJson(readLines(log, lineAtTime(log, recording.start()).value_or(1), 10), /*redacts=*/true);
    PeekableStream(streamOfOutput(log.segments)).peek(size_t{64} << 10U);
  }
}

void readStoredValue(const Json& json) {
  if (const auto entry = journalEntryOf(json)) journalEntryAsJson(*entry);
  if (const auto files = nodeFilesOf(json)) nodeFilesAsJson(*files);
  memoryAsJson(memoryOf(json));
  silencesAsJson(silencesOf(json));
  storedIncidentJson(storedIncidentOf(json));
  adaptationAsJson(adaptationOf(json));
  const Lineage lineage = lineageOf(json);
  if (lineage.failed) recoveryAsJson(judgeRecovery(*lineage.failed, attemptOf(valueAt(json, "attempt"))));
}

}  // namespace

void fuzzChunk(std::string_view unpacked) {
  ChunkPoints series;
  decodeChunk(frameOf(unpacked), [&](size_t /*number*/, std::span<const Point> points) {
    series.emplace_back(points.begin(), points.end());
  });
  const std::string frame = encodeChunk(series);
  ChunkPoints again(series.size());
  decodeChunk(frame, [&](size_t number, std::span<const Point> points) {
    again.at(number).assign(points.begin(), points.end());
  });
  require(encodeChunk(again) == frame, "points survive their encoding");
}

void fuzzRecording(std::string_view files) {
  auto texts = filesIn(files);
  for (auto& [name, text] : texts) {
    if (containsAny(name, {kSeriesDataFile, kSeriesHeadPrefix})) text = frameOf(text);
  }
  const std::string folder = folderWith(texts);
  checkRecording({{folder + "/part-0", folder + "/part-1"}});
}

void fuzzClient(std::string_view messages) {
  Instant now = kNow - std::chrono::hours(1);
  PartWriter writer = PartWriter::create(folderWith({}) + "/run", {{"node", "gpu01"}}, now).value();
  RunNotes notes(writer, {.node = "gpu01"}, uint64_t{1} << 20U);
  for (const std::string_view line : split(messages, '\n')) {
    now += std::chrono::seconds(1);
    const Json message = parseJson(line);
    if (message.is_null()) notes.addOutput(std::string(line) + '\n', now);
    notes.addMessage(message, 0, now);
    redactedParams(valueAt(message, "config"));
  }
  notes.saveProgress(now, /*isLast=*/true);
  writer.finish(now, {{"status", 1}});
  checkRecording({{writer.folder()}});
}

void fuzzState(std::string_view lines) {
  for (const std::string_view line : split(lines, '\n')) readStoredValue(parseJson(line));
  Settings settings;
  settings.stateDir = folderWith({{{"nodes/gpu01/history.jsonl", std::string(lines)}}});
  const HistoryFile file(NodeStore(settings, "gpu01"), settings.agent);
  file.readBoot("b", 2);
  const History history = file.read();
  kernelLinesOf(history.episodes, "gpu01");
  historyAsJson(history, "gpu01", kNow);
  historyAsText(history, "gpu01", kNow, {});
}

}  // namespace inquest::fuzz
