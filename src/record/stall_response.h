#pragma once

#include "record/client_sockets.h"
#include "record/hung_processes.h"
#include "record/run_ending.h"
#include "record/run_notes.h"

namespace inquest {

/// What --on-stall asks for. The recorder that sees the steps stop tells the others through the run's folder.
class StallResponse {
 public:
  StallResponse(const Settings& settings, const std::string& runId, PartWriter& writer, const ClientSockets& clients,
                OnStall policy, bool leads)
      : settings_(settings), runId_(runId), writer_(writer), clients_(clients), policy_(policy), leads_(leads) {}

  /// Its silence so far was not its own.
  void excuseUntil(Instant now) { woken_ = now; }
  /// Once a second.
  void watch(const RunNotes& notes, pid_t root, Instant now);
  /// Ends what is left of a job that it killed, and says whether it did.
  bool finish() const;

 private:
  void noteStall(const RunNotes& notes, Instant now);
  void respond(pid_t root, Instant now);

  const Settings& settings_;
  const std::string& runId_;
  PartWriter& writer_;
  const ClientSockets& clients_;
  OnStall policy_;
  bool leads_;
  std::optional<RunEnding> ending_;
  Instant lastLook_;
  Instant nextPeerLook_;
  /// When the job was last stopped, or waiting for the reader of its output.
  Instant woken_;
  std::optional<Instant> stalledSince_;
  std::optional<Instant> dumped_;
  bool hasReported_ = false;
  std::optional<HungProcesses> doomed_;
};

}  // namespace inquest
