#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "node/usage/node_sampler.h"
#include "os/descriptor.h"

namespace inquest {

/// Samples one run from inside it, on a thread of its own, since the driver and the metrics services can be slow.
class OwnSampling {
 public:
  OwnSampling(const Settings& settings, std::string runId, SampleTarget target);

  void nameRank(pid_t process, int rank);
  /// Those since the last call.
  std::vector<std::pair<Instant, UsageSample>> take();
  /// Takes one more, which has the last Xids, and stops.
  void finish();
  /// Of the wrappers on one host, only one records each device and the host itself.
  bool isMine(const SeriesKey& key, Instant now);

 private:
  void sampleUntil(const std::stop_token& stop);

  const Settings& settings_;
  std::string runId_;
  /// With when it was last tried.
  std::map<std::string, std::pair<Descriptor, Instant>> claims_;
  std::mutex mutex_;
  SampleTarget target_;
  std::vector<std::pair<Instant, UsageSample>> samples_;
  std::jthread thread_;
};

}  // namespace inquest
