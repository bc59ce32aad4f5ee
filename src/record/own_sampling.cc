#include "record/own_sampling.h"

#include "bundle/format.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "record/client_sockets.h"
#include "record/sample_notes.h"

namespace inquest {

OwnSampling::OwnSampling(const Settings& settings, std::string runId, SampleTarget target)
    : settings_(settings),
      runId_(std::move(runId)),
      target_(std::move(target)),
      thread_([this](const std::stop_token& stop) { sampleUntil(stop); }) {}

void OwnSampling::sampleUntil(const std::stop_token& stop) {
  // While the storage hangs.
  constexpr size_t kMostWaiting = 100;
  NodeSampler sampler(settings_);
  const Instant start = currentTime();
  for (bool isLast = false; !isLast; pauseFor(samplingPause(settings_.record, currentTime() - start), stop)) {
    isLast = stop.stop_requested();
    std::unique_lock lock(mutex_);
    const SampleTarget target = target_;
    lock.unlock();
    const Instant now = currentTime();
    UsageSample sample = std::move(sampler.sample({&target, 1}, now).front());
    // The run's processes have gone, and that is no reading of theirs.
    if (isLast) {
      std::erase_if(sample.readings, [](const auto& reading) { return reading.first.scope == Measures::kRun; });
      sample.absent.clear();
    }
    lock.lock();
    if (samples_.size() < kMostWaiting) samples_.emplace_back(now, std::move(sample));
  }
}

void OwnSampling::nameRank(pid_t process, int rank) {
  const std::scoped_lock lock(mutex_);
  target_.ranks[process] = rank;
}

std::vector<std::pair<Instant, UsageSample>> OwnSampling::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(samples_, {});
}

void OwnSampling::finish() { thread_ = {}; }

bool OwnSampling::isMine(const SeriesKey& key, Instant now) {
  if (key.scope == Measures::kRun && (key.rank >= 0 || !key.device.empty())) return true;
  auto& [claim, tried] = claims_[std::string(nameOf(key.scope)) + key.device];
  if (!claim && std::exchange(tried, now) != now)
    claim = claimOnHost("run-series-" +
                        sha256Of(runId_ + key.node + key.pod + std::string(nameOf(key.scope)) + key.device));
  return static_cast<bool>(claim);
}

}  // namespace inquest
