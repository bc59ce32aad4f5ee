#include "record/stall_response.h"

#include <csignal>

#include "os/machine.h"
#include "os/stop_signal.h"
#include "record/stall_watch.h"

namespace inquest {

void StallResponse::respond(pid_t root, Instant now) {
  // The clients' dumps take a moment to come.
  if (!dumped_ || now - *dumped_ < std::chrono::seconds(2)) return;
  if (policy_ == OnStall::kKill) {
    if (!doomed_) doomed_.emplace(root).signalAll(SIGTERM);
    if (now - *dumped_ > std::chrono::seconds(30)) doomed_->signalAll(SIGKILL);
  } else if (!std::exchange(hasReported_, true) && ending_ && stalledSince_ && ending_->claim("reported")) {
    ending_->printDiagnosis(/*hasFailed=*/true);
  }
}

void StallResponse::watch(const RunNotes& notes, pid_t root, Instant now) {
  if (std::chrono::abs(now - lastLook_) > std::chrono::seconds(30)) woken_ = now;
  const auto stall =
      findStall(notes.progress(), std::max(notes.lastSign().value_or(woken_), woken_), settings_.stallAfter, now);
  const bool isQuiet = now - std::max(notes.lastSign().value_or(woken_), woken_) > settings_.stallAfter / 2;
  if (!ending_ && (stall || (isQuiet && policy_ != OnStall::kReport)))
    ending_.emplace(settings_, runId_, writer_.folder());
  if (stall && !stalledSince_) {
    stalledSince_ = stall->since;
    writer_.addEvent("stall", now, {{"since", formatRfc3339(stall->since)}, {"text", stall->text}});
    if (ending_->claim("stalled") || hasReported_)
      say(stall->text + (policy_ == OnStall::kKill ? "; ending the job" : ""));
  } else if (stalledSince_ && notes.progress().time > stalledSince_) {
    stalledSince_.reset();
    writer_.addEvent("resumed", now);
  }
  if (policy_ != OnStall::kReport && !dumped_ && ending_ && (stall || (isQuiet && ending_->isClaimed("stalled")))) {
    clients_.tellAll({{"type", "dump"}});
    HungProcesses(root).dump(settings_, writer_);
    dumped_ = currentTime();
  }
  respond(root, now);
  lastLook_ = currentTime();
}

bool StallResponse::finish() const {
  if (doomed_) doomed_->signalAll(SIGKILL);
  // A launcher ends the other ranks once one has gone.
  return doomed_ || (policy_ == OnStall::kKill && dumped_);
}

}  // namespace inquest
