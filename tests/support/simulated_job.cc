#include "support/simulated_job.h"

#include <cmath>
#include <random>

namespace inquest {
namespace {

class JobSimulation {
 public:
  explicit JobSimulation(const SimulatedJob& job)
      : job_(job), random_(job.seed), clocks_(static_cast<size_t>(job.ranks)) {
    gpus_.reserve(clocks_.size());
    for (int rank = 0; rank < job.ranks; ++rank) gpus_.push_back(draft_.addGpu(rank));
  }

  Usage run() {
    for (step_ = 0; step_ < job_.steps; ++step_) takeStep();
    return draft_.finish();
  }

 private:
  // The standard's distributions differ between libraries.
  double chance() { return (static_cast<double>(random_()) + 0.5) / 4294967296.0; }

  double noisy(double steps) {
    const double hiccup = chance() < job_.hiccups ? std::min(0.05 * std::pow(chance(), -1 / 1.3), 10.0) : 0;
    return job_.stepSeconds * (steps * (0.94 + 0.06 * (chance() + chance())) + hiccup);
  }

  double cost(SlowCause cause, int rank) const {
    double steps = 0;
    for (const PlantedFault& fault : job_.faults) {
      const int struck = cause == SlowCause::kImbalance ? step_ * 7 % job_.ranks : fault.rank;
      if (fault.cause == cause && step_ >= fault.firstStep && step_ < fault.endStep && step_ % fault.every == 0 &&
          (struck < 0 || struck == rank))
        steps += fault.cost * fault.every;
    }
    return steps;
  }

  double& clockOf(int rank) { return clocks_[static_cast<size_t>(rank)]; }
  void log(const char* metric, int rank, double value) {
    draft_.add({metric, Measures::kRun, "gpu-001", "", rank}, clockOf(rank), value);
  }
  void spend(const char* phase, int rank, double seconds) {
    clockOf(rank) += seconds;
    if (job_.hasPhases) log(phase, rank, seconds);
  }

  void takeStep() {
    const std::vector<double> starts = clocks_;
    if (step_ > 0 && step_ % job_.checkpointEvery == 0)
      spend("phase.checkpoint", 0, noisy(0.4 + job_.checkpointEvery * cost(SlowCause::kCheckpoint, 0)));
    if (step_ > 0 && job_.evaluationEvery > 0 && step_ % job_.evaluationEvery == 0) clockOf(0) += noisy(15);
    const double warmUp = step_ < 5 ? 8 / std::pow(3, step_) : 0;
    std::vector<double> work;
    work.reserve(clocks_.size());
    double slowest = 0;
    for (int rank = 0; rank < job_.ranks; ++rank) {
      spend("phase.data", rank, noisy(0.08 + warmUp * chance() + cost(SlowCause::kData, rank)));
      double steps = 0.85 + warmUp * chance();
      for (const SlowCause cause :
           {SlowCause::kCompute, SlowCause::kRank, SlowCause::kThrottle, SlowCause::kLink, SlowCause::kImbalance})
        steps += cost(cause, rank);
      work.push_back(noisy(steps));
      slowest = std::max(slowest, clockOf(rank) + work.back());
    }
    const double end = slowest + noisy(0.07);
    for (int rank = 0; rank < job_.ranks; ++rank) {
      if (!job_.computeHoldsAllReduce) spend("phase.compute", rank, work[static_cast<size_t>(rank)]);
      spend(job_.computeHoldsAllReduce ? "phase.compute" : "phase.sync", rank, end - clockOf(rank));
      clockOf(rank) += job_.stepSeconds * cost(SlowCause::kUnknown, rank);
      if (rank > 0 && job_.onlyFirstRankLogsSteps) continue;
      log("step", rank, step_);
      log("step_time", rank, clockOf(rank) - starts[static_cast<size_t>(rank)]);
    }
    while (nextSample_ < end) sampleGpus();
  }

  void sampleGpus() {
    for (int rank = 0; rank < job_.ranks; ++rank) {
      const SeriesKey& gpu = gpus_[static_cast<size_t>(rank)];
      const double throttle = cost(SlowCause::kThrottle, rank);
      draft_.add(withMetric(gpu, "gpu_clock"), nextSample_, (1700 + 100 * chance()) / (1 + throttle));
      draft_.add(withMetric(gpu, "gpu_throttled"), nextSample_, throttle > 0 ? 1 : 0);
      draft_.add(withMetric(gpu, "gpu_power_capped"), nextSample_, chance() < 0.8 ? 1 : 0);
      draft_.add(withMetric(gpu, "gpu_link_width"), nextSample_, cost(SlowCause::kLink, rank) > 0 ? 4 : 16);
    }
    // Sparser than the sampler on long jobs, to keep the tests quick.
    nextSample_ += std::max(nextSample_ < 60 ? 1 : 5, static_cast<int>(job_.stepSeconds * job_.steps / 300));
  }

  const SimulatedJob& job_;
  std::mt19937 random_;
  UsageDraft draft_;
  std::vector<double> clocks_;
  std::vector<SeriesKey> gpus_;
  int step_ = 0;
  double nextSample_ = 0;
};

}  // namespace

SeriesKey UsageDraft::addGpu(int index, bool isHeld) {
  devices_.push_back({"gpu-001", {"GPU-" + std::to_string(index), "", index, "H100"}, isHeld, {}});
  if (isHeld) devices_.back().ranks = {index};
  return {"", Measures::kDevice, "gpu-001", devices_.back().device.uuid};
}

Usage UsageDraft::finish(int buckets) const {
  using namespace std::chrono_literals;
  double end = 0;
  for (const auto& [key, samples] : samples_) end = std::max(end, samples.back().first);
  const int64_t width = std::max<int64_t>(100, std::llround(1000 * end / buckets + 0.5));
  Usage usage{.width = std::chrono::milliseconds(width), .devices = devices_};
  usage.from = std::chrono::sys_days(2026y / 6 / 1) + 14h;
  usage.to = usage.from + std::chrono::milliseconds(std::llround(1000 * end));
  for (const auto& [key, samples] : samples_) {
    std::vector<Point>& points = usage.series.emplace_back(Series{key}).points;
    for (const auto& [at, value] : samples) {
      const Instant time = usage.from + usage.width * (std::llround(1000 * at) / width);
      if (points.empty() || points.back().time != time) points.push_back({time});
      points.back().add(Point::of(time, value));
    }
  }
  return usage;
}

Usage simulate(const SimulatedJob& job) { return JobSimulation(job).run(); }

}  // namespace inquest
