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

void StallResponse::noteStall(const RunNotes& notes, Instant now) {
  const Instant lastSign = std::max(notes.lastSign().value_or(woken_), woken_);
  if (stalledSince_) {
    // What a job prints while it is being ended is no sign of life.
    if (doomed_ || now - lastSign > settings_.stallAfter) return;
    stalledSince_.reset();
    writer_.addEvent("resumed", now);
    ending_.value().release("stalled");
    return;
  }
  const auto stall = findStall(notes.progress(), lastSign, settings_.stallAfter, now);
  if (!stall || now < nextPeerLook_) return;
  nextPeerLook_ = now + settings_.stallAfter / 4;
  if (!ending_) ending_.emplace(settings_, runId_, writer_.folder());
  // Another rank may have taken over the logging. One that cannot see the others leaves it to the first.
  const auto ofPeers = ending_->lastSignOfPeers();
  if (ofPeers ? now - *ofPeers <= settings_.stallAfter : !leads_) return;
  stalledSince_ = stall->since;
  writer_.addEvent("stall", now, {{"since", formatRfc3339(stall->since)}, {"text", stall->text}});
  if (ending_->claim("stalled")) say(stall->text + (policy_ == OnStall::kKill ? "; ending the job" : ""));
}

void StallResponse::watch(const RunNotes& notes, pid_t root, Instant now) {
  if (std::chrono::abs(now - lastLook_) > std::chrono::seconds(5)) woken_ = now;
  noteStall(notes, now);
  const bool isQuiet = now - std::max(notes.lastSign().value_or(woken_), woken_) > settings_.stallAfter;
  if (policy_ != OnStall::kReport && isQuiet && !ending_) ending_.emplace(settings_, runId_, writer_.folder());
  const bool hangs =
      policy_ != OnStall::kReport && (stalledSince_ || (isQuiet && ending_.value().isClaimed("stalled")));
  if (!hangs && !doomed_) dumped_.reset();
  if (hangs && !dumped_) {
    writer_.startNextDump();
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
