#include "investigate/recording/recorded_run.h"

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/recording/run_document.h"
#include "investigate/recording/run_history.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "readers/excerpt.h"
#include "store/recording/local_runs.h"
#include "store/recording/output_files.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

void readRecordedOutput(const Investigator& investigator, const Part& part, const std::string& source,
                        Gathered& gathered) {
  constexpr ptrdiff_t kLiveSegments = 2;
  std::vector<OutputSegment> segments = segmentsIn(part.folder);
  if (segments.empty()) return;
  // A run that lives is judged again and again, and one that ended well must not wait for a gigabyte to be read.
  if ((part.isLive || textAt(part.exit(), "status") == "0") && std::ssize(segments) > kLiveSegments + 1)
    segments.erase(segments.begin() + 1, segments.end() - kLiveSegments);
  Excerpt excerpt;
  investigator.reader().read({source, streamOfOutput(std::move(segments))}, gathered.evidence,
                             investigator.keeps() ? &excerpt : nullptr);
  if (!investigator.keeps()) return;
  std::string text = excerpt.finish();
  gathered.kept.push_back({source, std::move(text), "job", excerpt.wasCut()});
}

}  // namespace

Investigation judgeRecording(const Investigator& investigator, const Recording& recording, std::optional<int> attempt) {
  const int number = attempt.value_or(recording.lastAttempt());
  const Instant now = currentTime();
  Gathered gathered{.now = now};
  const std::vector<std::string> folders = sourceFoldersOf(recording);
  for (size_t index = 0; index < folders.size(); ++index) {
    if (recording.parts[index].attempt == number && !recording.parts[index].isReplaced)
      readRecordedOutput(investigator, recording.parts[index], folders[index] + "output.log", gathered);
  }
  Report place;
  for (const UsedDevice& used : devicesOf(recording))
    place.allocation.push_back({.node = used.node, .devices = {used.device}});
  place.run.id = textAt(recording.parts.front().facts(), "job");
  for (BundledFile& file : historyAsEvidence(
           {recording, place, investigator.request().settings, {}, /*isScheduled=*/false}, number, std::nullopt, now)) {
    investigator.read(file, gathered.evidence);
    if (investigator.keeps()) gathered.kept.push_back(std::move(file));
  }
  if (recording.lastAttempt() > 0)
    gathered.assumptions.push_back(
        fmt::format("This is attempt {}, of 0 to {}; --attempt N opens another", number, recording.lastAttempt()));
  Investigation found = investigator.conclude(std::move(gathered));
  found.hasEnded = !recording.isLive();
  return found;
}

Json keptBeside(const Recording& recording, const std::string& name, const std::function<Json()>& make) {
  if (recording.isLive()) return make();
  const std::string file = recording.parts.front().pathOf(name + ".json");
  const std::string version =
      fmt::format("{} {} {}", INQUEST_VERSION, recording.parts.size(), formatRfc3339(recording.until()));
  if (const Json kept = parseJson(readRegularFile(file).value_or("")); textAt(kept, "of") == version)
    return valueAt(kept, name);
  Json made = make();
  std::ignore = replaceFile(file, formatJsonLine(JsonObject{{"of", version}, {name, made}}));
  return made;
}

Recording findLocalRecording(const Settings& settings, const std::string& name) {
  const LocalRuns runs(settings.stateDir);
  const Instant now = currentTime();
  if (Recording exact = runs.load(name, now); !exact.parts.empty() && name == asFileName(name)) return exact;
  for (const std::string& id : runs.ids()) {
    Recording recording = runs.load(id, now);
    if (!recording.parts.empty() && (name == "last" || runDocumentOf(recording, 0, now)["name"] == Json(name)))
      return recording;
  }
  return {};
}

std::string recordingIdOfJob(std::string_view cluster, std::string_view job) {
  return asFileName(fmt::format("slurm-{}-{}", cluster, job));
}

Recording localRecordingOfJob(const Settings& settings, const std::string& cluster, const std::string& job,
                              Instant from, Instant to) {
  constexpr std::chrono::seconds kClockSlack(5);
  const LocalRuns runs(settings.stateDir);
  const std::string id = recordingIdOfJob(cluster, job);
  // Of several commands in one job, one that failed says most, and then the longest.
  const auto weightOf = [](const Recording& one) {
    const bool failed = std::ranges::any_of(
        one.parts, [](const Part& part) { return !part.exit().is_null() && textAt(part.exit(), "status") != "0"; });
    return std::pair(failed, one.parts.empty() ? Duration(-1) : one.until() - one.start());
  };
  Recording chosen;
  for (const std::string& known : runs.names()) {
    // Without accounting, the cluster's name is not known.
    const bool fits = cluster.empty() ? known.starts_with("slurm-") && contains(known + "-", fmt::format("-{}-", job))
                                      : (known + "-").starts_with(id + "-");
    if (!fits) continue;
    Recording recording = runs.load(known, currentTime());
    std::erase_if(recording.parts, [&](const Part& part) {
      return textAt(part.facts(), "job") != job || part.start + kClockSlack < from || part.start - kClockSlack > to;
    });
    if (recording.parts.empty()) continue;
    const int first = recording.parts.front().attempt;
    for (Part& part : recording.parts) part.attempt -= first;
    if (weightOf(recording) > weightOf(chosen)) chosen = std::move(recording);
  }
  return chosen;
}

}  // namespace inquest
