#include "investigate/recording/recorded_run.h"
#include "investigate/recording/run_document.h"
#include "os/machine.h"
#include "readers/document.h"
#include "readers/recorded/run_document.h"
#include "server/recorded_parts.h"
#include "server/revision.h"
#include "server/run_judge.h"

namespace inquest {

void describeRun(Site& site, const RunRecord& run, const Recording& recording) {
  if (recording.parts.empty()) return;
  const Json document = runDocumentOf(recording, recording.lastAttempt(), currentTime());
  site.store.transact([&] {
    site.store.nameRun(run.id, textAt(document, "project"),
                       run.root.is_null() ? labelOfRun(document) : textAt(document, "name"),
                       textAt(document, "recipe"));
    for (const Part& part : recording.parts) {
      // A wrapper in a pod takes the pod's name for its node's.
      if (part.writer == PartWriterKind::kAgent || run.root.is_null() || part.pod.empty())
        site.store.addPlace(run.id, part.node, {});
    }
    for (const UsedDevice& used : devicesOf(recording)) {
      if (used.isHeld) site.store.addPlace(run.id, used.node, deviceKey(used.device));
    }
  });
}

std::optional<Instant> judgeRecordedRun(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked) {
  const Instant now = currentTime();
  const Recording recording = recordingOf(site, run);
  if (recording.parts.empty())
    return now - run.created < std::chrono::minutes(1) ? std::optional(now + Site::kLull) : std::nullopt;
  if (!recording.isLive() && !run.ended) run.ended = std::min(recording.until(), now);
  const auto due = scheduleRun(site, run, !recording.isLive(), now);
  // An agent cannot tell how a job ended; the scheduler's record of it may yet come.
  if (!recording.knowsCommand() && !isAsked) {
    run.state = recording.isLive() ? RunState::kRunning : RunState::kUnknown;
    return due;
  }
  Investigation found = judgeRecording(investigator, recording);
  run.state = found.reports.front().run.state;
  const int revision = revisionFor(run, found.reports.front()).value_or(run.revision + 1);
  saveRevision(site, run, std::move(found), revision);
  // Judging a run that lives takes a twentieth of one core at most.
  return recording.isLive() ? currentTime() + std::max<Duration>(std::chrono::seconds(3), 20 * (currentTime() - now))
                            : due;
}

}  // namespace inquest
