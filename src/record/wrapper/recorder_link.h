#pragma once

#include <array>
#include <chrono>
#include <map>

#include "os/descriptor.h"
#include "record/launch.h"

namespace inquest {

/// The wrapper's side of its recorder. That is another process, so that nothing it does can harm the command.
class RecorderLink {
 public:
  /// Waits a moment for the run's id. If the recorder does not start, the rest does nothing.
  explicit RecorderLink(const Launch& launch);

  /// Empty if it has not said.
  const std::string& runId() const { return runId_; }
  const std::string& socketName() const { return socketName_; }
  Descriptor takeOutput(size_t stream) { return std::move(outputs_.at(stream)); }
  void tell(const JsonObject& message, bool mayBeLost = false) const;

  /// Whether the recorder has just had this signal too, as when it was sent to a whole group or job. Nothing if it
  /// cannot say.
  std::optional<bool> alsoGot(int signal);
  pid_t pid() const { return pid_; }
  void noteEnded() { pid_ = -1; }

 private:
  pid_t pid_ = -1;
  std::string runId_;
  std::string socketName_;
  Descriptor messages_;
  Descriptor signalReports_;
  std::array<Descriptor, 2> outputs_;
};

/// What the recorder writes for each signal.
struct SignalReport {
  int64_t signal = 0;
  std::chrono::steady_clock::time_point time;
};

}  // namespace inquest
