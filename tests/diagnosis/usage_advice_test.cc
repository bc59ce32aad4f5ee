#include <cmath>
#include <functional>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "diagnosis/usage/usage_findings.h"
#include "support/simulated_job.h"

namespace inquest {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kOneGib = 1 << 30;

void sampleFor(UsageDraft& draft, int minutes, const SeriesKey& key, const std::function<double(double hours)>& value) {
  for (int now = 0; now <= 60 * minutes; now += 10) draft.add(key, now, value(now / 3600.0));
}

Usage withGpuLoads(int minutes, const std::vector<double>& loads, bool areHeld = true) {
  UsageDraft draft;
  for (int index = 0; const double load : loads)
    sampleFor(draft, minutes, withMetric(draft.addGpu(index++, areHeld), "gpu_utilization"),
              [&](double) { return load; });
  return draft.finish();
}

Usage withMemory(int minutes, const std::function<double(double hours)>& gibibytes) {
  UsageDraft draft;
  sampleFor(draft, minutes, {"memory"}, [&](double hours) { return gibibytes(hours) * kOneGib; });
  sampleFor(draft, minutes, {"memory_limit"}, [](double) { return 64 * kOneGib; });
  return draft.finish();
}

TEST(UsageAdvice, IdleGpusAreOneNote) {
  const Usage usage = withGpuLoads(20, {90, 0, 0, 0});
  const auto notes = adviseOnUsage(usage, Scheduler::kSlurm, false);
  ASSERT_EQ(notes.size(), 1);
  EXPECT_EQ(notes[0].text, "3 of the run's 4 GPUs stayed idle for 20 min");
  EXPECT_THAT(notes[0].why, HasSubstr("`--gres=gpu:1`"));
  EXPECT_THAT(adviseOnUsage(usage, Scheduler::kKubernetes, false).at(0).why, HasSubstr("`nvidia.com/gpu: 1`"));
}

TEST(UsageAdvice, IdleTakesTenMinutesOfAHeldAndMeasuredGpu) {
  EXPECT_THAT(adviseOnUsage(withGpuLoads(8, {90, 0}), Scheduler::kSlurm, true), IsEmpty());
  EXPECT_THAT(adviseOnUsage(withGpuLoads(20, {90, 0}, false), Scheduler::kSlurm, true), IsEmpty());
  Usage unmeasured = withGpuLoads(20, {90, 0});
  unmeasured.series.pop_back();
  EXPECT_THAT(adviseOnUsage(unmeasured, Scheduler::kSlurm, true), IsEmpty());
}

TEST(UsageAdvice, AnOverSizedRequestIsCutToThePeakAndAFifth) {
  const Usage usage = withMemory(20, [](double) { return 9.5; });
  EXPECT_THAT(adviseOnUsage(usage, Scheduler::kKubernetes, true).at(0).why, HasSubstr("`memory: 12Gi`"));
  EXPECT_THAT(adviseOnUsage(usage, Scheduler::kSlurm, true).at(0).why, HasSubstr("`--mem=12G`"));
  EXPECT_THAT(adviseOnUsage(usage, Scheduler::kSlurm, false), IsEmpty());
  EXPECT_THAT(adviseOnUsage(usage, std::nullopt, true), IsEmpty());
}

TEST(UsageAdvice, ANodesRanksShareItsLimit) {
  UsageDraft draft;
  for (int rank = 0; rank < 4; ++rank) {
    for (const auto& sample :
         {std::pair{"memory", 12 * kOneGib}, {"memory_limit", 64 * kOneGib}, {"cpu", 1.5}, {"cpu_limit", 32}})
      sampleFor(draft, 40, {sample.first, Measures::kRun, "gpu-001", "", rank}, [&](double) { return sample.second; });
  }
  const auto notes = adviseOnUsage(draft.finish(), Scheduler::kSlurm, false);
  ASSERT_EQ(notes.size(), 1);
  EXPECT_EQ(notes[0].text, "CPU use peaked at 6 cores of the 32 cores allowed on gpu-001");
  EXPECT_THAT(notes[0].why, HasSubstr("`--cpus-per-task=2`"));
}

TEST(UsageAdvice, GrowthSaysWhenItMeetsTheLimit) {
  const Usage usage = withMemory(120, [](double hours) { return 8 + 8 * hours + 0.3 * std::sin(300 * hours); });
  const auto notes = adviseOnUsage(usage, Scheduler::kSlurm, false);
  ASSERT_EQ(notes.size(), 1);
  EXPECT_THAT(notes[0].text, HasSubstr("grew steadily"));
  EXPECT_THAT(notes[0].why, testing::ContainsRegex("at about 2026-06-01 (20:[45]|21:[01])"));
}

TEST(UsageAdvice, RampsPlateausAndJumpsAreNotGrowth) {
  const std::vector<std::function<double(double)>> shapes = {
      [](double hours) { return 34 + std::min(20.0, 60 * hours); },
      [](double hours) { return 34 + std::min(15.0, 10 * hours); },
      [](double hours) { return 60 - 50 * std::exp(-1.5 * hours); }, [](double hours) { return hours < 1.2 ? 34 : 50; },
      [](double hours) { return 34 + 40 * std::fmod(hours, 0.3); }};
  for (const auto& shape : shapes)
    EXPECT_THAT(adviseOnUsage(withMemory(120, shape), Scheduler::kSlurm, false), IsEmpty());
}

}  // namespace
}  // namespace inquest
