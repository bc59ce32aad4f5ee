#pragma once

#include "record/identity.h"

namespace inquest {

/// What a recorder does about a command that has ended or stalled, with the run's other recorders in mind.
class RunEnding {
 public:
  RunEnding(const Settings& settings, const std::string& runId, const std::string& partFolder);

  /// True for the first of this attempt's recorders to ask.
  bool claim(std::string_view duty) const;
  bool isClaimed(std::string_view duty) const;
  void release(std::string_view duty) const;
  /// Their latest output or step. Nothing if no other part of the attempt can be seen from here.
  std::optional<Instant> lastSignOfPeers() const;

  /// Saves what `inquest check` sees, unless another recorder on this node does.
  void saveCheck(PartWriter& writer) const;
  /// Gives the others a moment to record their own ends.
  void waitForPeers(Duration patience) const;
  /// A run that went well is shown only if there is something to say.
  void printDiagnosis(bool hasFailed) const;

 private:
  const Settings& settings_;
  const std::string& runId_;
  std::string partFolder_;
  int attempt_ = 0;
  Instant start_;
};

}  // namespace inquest
