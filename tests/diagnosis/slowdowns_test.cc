#include <cmath>
#include <limits>
#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "diagnosis/usage/usage_findings.h"
#include "support/simulated_job.h"

namespace inquest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<SlowCause> slowCausesOf(const std::vector<Slowdown>& found) {
  std::vector<SlowCause> causes;
  causes.reserve(found.size());
  for (const Slowdown& one : found) causes.push_back(one.cause);
  return causes;
}

TEST(Slowdowns, AreWordedAsEvidence) {
  UsageDraft draft;
  double now = 0;
  for (int step = 0; step < 240; ++step) {
    const double wait = step < 120 ? 0.25 : 1;
    now += wait + 1;
    draft.add({"step"}, now, step);
    draft.add({"step_time"}, now, wait + 1);
    draft.add({"input_wait"}, now, wait);
  }
  const auto found = findSlowdowns(draft.finish());
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].summary,
            "Step time rose 60% from step 120 (14:02:30 UTC), from 1.25 s to 2.00 s. Waiting for data rose by 0.750 s "
            "a step in the same stretch.");
  EXPECT_THAT(found[0].confirm, HasSubstr("torch.profiler"));
}

TEST(Slowdowns, ThreeTroublesInOneRunHaveTheirOwnStretches) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const int pause = seed % 2 == 0 ? 0 : 30;
    const auto found = findSlowdowns(simulate({.seed = seed,
                                               .ranks = seed % 3 == 0 ? 4 : 2,
                                               .steps = 400,
                                               .onlyFirstRankLogsSteps = seed > 6,
                                               .checkpointEvery = 20,
                                               .faults = {{SlowCause::kData, 100, 200 - pause},
                                                          {SlowCause::kCheckpoint, 200, 300 - pause},
                                                          {SlowCause::kRank, 300, 400, 1}}}));
    ASSERT_THAT(slowCausesOf(found), ElementsAre(SlowCause::kData, SlowCause::kCheckpoint, SlowCause::kRank)) << seed;
    for (size_t index = 0; index < found.size(); ++index)
      EXPECT_NEAR(static_cast<double>(*found[index].step), 100.0 * static_cast<double>(index + 1), 10) << seed;
    EXPECT_THAT(found[0].summary, HasSubstr("It lasted"));
    EXPECT_THAT(found[2].ranks, ElementsAre(1));
    EXPECT_EQ(found[2].device.uuid, "GPU-1");
  }
}

TEST(Slowdowns, TroubleFromTheStartHasNoEarlierStepTime) {
  for (const PlantedFault fault : {PlantedFault{SlowCause::kData},
                                   {SlowCause::kData, 0, 600, 1},
                                   {SlowCause::kCheckpoint},
                                   {SlowCause::kRank, 0, 600, 1},
                                   {SlowCause::kThrottle, 0, 600, 1},
                                   {SlowCause::kLink, 0, 600, 1}}) {
    for (const int ranks : {2, 4}) {
      const auto found = findSlowdowns(simulate({.ranks = ranks, .faults = {fault}}));
      ASSERT_THAT(slowCausesOf(found), ElementsAre(fault.cause)) << nameOf(fault.cause) << ranks;
      EXPECT_FALSE(found[0].stepSecondsBefore);
      EXPECT_EQ(found[0].ranks, fault.rank < 0 ? std::vector<int>() : std::vector{1});
    }
  }
}

TEST(Slowdowns, RanksThatWaitInsideComputeAreNotSlow) {
  for (const PlantedFault fault : {PlantedFault{SlowCause::kData, 0, 3000, 0}, {SlowCause::kCheckpoint}}) {
    for (const int ranks : {2, 4}) {
      const SimulatedJob job{
          .ranks = ranks, .steps = 3000, .computeHoldsAllReduce = true, .checkpointEvery = 5, .faults = {fault}};
      for (const Slowdown& found : findSlowdowns(simulate(job)))
        EXPECT_THAT(found.cause, testing::AnyOf(SlowCause::kData, SlowCause::kCheckpoint)) << found.summary;
    }
  }
}

TEST(Slowdowns, ASlowRankHiddenByTheAllReduceIsComputeAndSaysSo) {
  const auto found =
      findSlowdowns(simulate({.computeHoldsAllReduce = true, .faults = {{SlowCause::kRank, 300, 600, 1}}}));
  ASSERT_THAT(slowCausesOf(found), ElementsAre(SlowCause::kCompute));
  EXPECT_THAT(found[0].summary, HasSubstr("includes the all-reduce"));
}

TEST(Slowdowns, UnevenWorkNamesNoDevice) {
  std::vector<PlantedFault> relay;
  relay.reserve(6);
  for (int turn = 0; turn < 6; ++turn) relay.push_back({SlowCause::kRank, 40 * turn, 40 * turn + 40, turn % 4});
  for (const std::vector<PlantedFault>& faults :
       {relay, {{SlowCause::kImbalance}}, {{SlowCause::kRank, 0, 240, 2}, {SlowCause::kRank, 0, 240, 3}}}) {
    const auto found = findSlowdowns(simulate({.steps = 240, .stepSeconds = 1, .faults = faults}));
    ASSERT_THAT(slowCausesOf(found), ElementsAre(SlowCause::kImbalance)) << faults.size();
    EXPECT_FALSE(found[0].device.known());
    EXPECT_THAT(found[0].ranks, IsEmpty());
  }
}

TEST(Slowdowns, AStepCounterIsEnough) {
  Usage usage = simulate({.steps = 2000, .hasPhases = false, .faults = {{SlowCause::kCompute, 1000}}});
  std::erase_if(usage.series, [](const Series& series) { return series.key.metric == "step_time"; });
  EXPECT_THAT(slowCausesOf(findSlowdowns(usage)), ElementsAre(SlowCause::kUnknown));
}

struct LowClock {
  const char* flag = "gpu_throttled";
  double clock = 1000;
  int seconds = 300;
  double power = 300;
  bool isHeld = true;
};

std::vector<Slowdown> slowdownsWith(const LowClock& low) {
  UsageDraft draft;
  for (int index = 0; index < 4; ++index) {
    const SeriesKey gpu = draft.addGpu(index, index != 2 || low.isHeld);
    for (int now = 0; now < 1500; now += 5) {
      const bool isLow = index == 2 && now >= 600 && now < 600 + low.seconds;
      draft.add(withMetric(gpu, "gpu_clock"), now, isLow ? low.clock : 1800);
      draft.add(withMetric(gpu, "gpu_power"), now, isLow ? low.power : 500);
      draft.add(withMetric(gpu, low.flag), now, isLow ? 1 : 0);
    }
  }
  return findSlowdowns(draft.finish());
}

TEST(Slowdowns, GpuMetricsAloneNeedAThrottleALowClockAndFourMinutes) {
  const auto found = slowdownsWith({});
  ASSERT_THAT(slowCausesOf(found), ElementsAre(SlowCause::kThrottle));
  EXPECT_EQ(found[0].device.uuid, "GPU-2");
  EXPECT_THAT(slowCausesOf(slowdownsWith({.flag = "gpu_power_capped"})), ElementsAre(SlowCause::kThrottle));
  EXPECT_THAT(slowdownsWith({.seconds = 180}), IsEmpty());
  EXPECT_THAT(slowdownsWith({.clock = 1700}), IsEmpty());
  EXPECT_THAT(slowdownsWith({.flag = "gpu_utilization"}), IsEmpty());
  EXPECT_THAT(slowdownsWith({.isHeld = false}), IsEmpty());
  EXPECT_THAT(slowdownsWith({.flag = "gpu_power_capped", .power = 700}), IsEmpty());
}

TEST(Slowdowns, OneOfManyRanksIsFound) {
  const auto found = findSlowdowns(simulate(
      {.ranks = 128, .steps = 100, .stepSeconds = 2, .hiccups = 0.01, .faults = {{SlowCause::kRank, 50, 100, 77}}}));
  ASSERT_THAT(slowCausesOf(found), ElementsAre(SlowCause::kRank));
  EXPECT_THAT(found[0].ranks, ElementsAre(77));
}

TEST(Slowdowns, AnyShapeOfInputIsSafe) {
  constexpr float kHuge = std::numeric_limits<float>::max();
  const std::array<float, 8> oddValues = {0, -1, 1e-38F, 1e16F, kHuge, -kHuge, INFINITY, NAN};
  const std::array<Duration, 4> oddWidths = {Duration(), Duration(-1), Duration(1), Duration::max()};
  const Usage sound = simulate({.steps = 120, .stepSeconds = 20, .faults = {{SlowCause::kThrottle, 60, 120, 1}}});
  EXPECT_THAT(findSlowdowns({}), IsEmpty());
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Usage usage = sound;
    if (seed % 10 == 0) usage.width = oddWidths.at(random() % oddWidths.size());
    if (seed % 25 == 1) usage.from = seed % 2 == 0 ? Instant::max() : Instant::min();
    for (Series& series : usage.series) {
      if (random() % 4 == 0) series.points.resize(random() % 3);
      if (random() % 8 == 0) std::ranges::reverse(series.points);
      if (random() % 8 == 0) series.key.rank = std::numeric_limits<int>::max();
      if (random() % 8 == 0) usage.stages[series.key.rank] = static_cast<int>(random() % 3);
      if (random() % 8 == 0) series.key = {std::array{"memory", "memory_limit", "cpu", "cpu_limit"}.at(random() % 4)};
      const float value = oddValues.at(random() % oddValues.size());
      for (size_t index = random() % 200; index < series.points.size(); index += 1 + seed % 3)
        series.points[index] = {series.points[index].time, value, value, value, seed % 2 == 0 ? 1 : ~0U};
    }
    const auto found = findSlowdowns(usage);
    EXPECT_LE(found.size(), 8);
    for (const Slowdown& one : found) {
      EXPECT_LT(one.from, one.to);
      EXPECT_THAT(one.summary, testing::Not(testing::ContainsRegex("\\b(nan|inf)\\b")));
    }
    EXPECT_LE(adviseOnUsage(usage, Scheduler::kSlurm, true).size(), 3);
  }
}

}  // namespace
}  // namespace inquest
