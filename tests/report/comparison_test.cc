#include "report/comparison.h"

#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "readers/document.h"
#include "support/simulated_job.h"

namespace inquest {
namespace {

using testing::HasSubstr;

struct RunToCompare {
  std::string flags = "--batch-size 32 --data=/sets/c4";
  double stepSeconds = 1;
  /// 0 if it is not logged.
  double examples = 0;
  double utilization = 70;
  int gpus = 2;
  std::string revision = "4f2a91c";
  double drift = 0;
};

ComparedRun comparedRun(const RunToCompare& run) {
  UsageDraft draft;
  std::vector<SeriesKey> gpus;
  gpus.reserve(static_cast<size_t>(run.gpus));
  for (int index = 0; index < run.gpus; ++index) gpus.push_back(draft.addGpu(index));
  double now = 0;
  for (int step = 0; step < 100; ++step) {
    const double seconds = run.stepSeconds * (step < 3 ? 10 : 1 + run.drift * std::sin(step / 8.0));
    now += seconds;
    draft.add({"step"}, now, step);
    draft.add({"step_time"}, now, seconds);
    if (run.examples > 0) draft.add({"examples_per_second"}, now, run.examples / seconds);
    for (const SeriesKey& gpu : gpus) draft.add(withMetric(gpu, "gpu_utilization"), now, run.utilization);
  }
  return {"r1", "train",
          JsonObject{{"command", JsonArray{"bash", "-c", "python train.py " + run.flags}},
                     {"revision", run.revision},
                     {"driver_version", "550.90.07"}},
          draft.finish()};
}

Json comparedWithUsual(const RunToCompare& run) { return compareRuns(comparedRun({}), comparedRun(run)); }

std::string outcomeOfAspect(const Json& comparison, std::string_view aspect) {
  for (const Json& difference : itemsAt(comparison, "differences")) {
    if (textAt(difference, "aspect") == aspect) return textAt(difference, "outcome");
  }
  return "";
}

TEST(Comparison, LikeRunsAreComparedByStepTime) {
  const Json comparison = comparedWithUsual(
      {.flags = "--data /sets/c4 --batch_size=32 --output-dir /tmp/b --master_port 2 run_name=b", .stepSeconds = 0.8});
  EXPECT_EQ(comparison.as_object().begin()->value(), "inquest.comparison/v1");
  EXPECT_EQ(textAt(comparison, "comparable"), "yes");
  EXPECT_EQ(textAt(comparison, "faster"), "b");
  EXPECT_EQ(textAt(comparison, "conclusion"), "B is 25% faster, by step time: 0.800 s against 1.00 s.");
  EXPECT_THAT(comparisonAsText(comparison, {}), testing::ContainsRegex("Typical step time +1.00 s +0.800 s +-20%"));
}

TEST(Comparison, EachAspectIsJudgedApart) {
  const std::string usual = RunToCompare().flags;
  EXPECT_EQ(outcomeOfAspect(comparedWithUsual({usual + " --gradient_accumulation_steps 4"}), "batch_size"), "differs");
  EXPECT_EQ(outcomeOfAspect(comparedWithUsual({"--batch-size 32 --data /sets/pile"}), "data"), "differs");
  const Json workers = comparedWithUsual({usual + " --dataloader_num_workers 8 --lora_rank 4"});
  EXPECT_EQ(outcomeOfAspect(workers, "data"), "same");
  EXPECT_EQ(outcomeOfAspect(workers, "settings"), "differs");
  EXPECT_EQ(textAt(workers, "comparable"), "no");
}

TEST(Comparison, UnknownIsNotSame) {
  const ComparedRun dirty = comparedRun({.flags = "", .revision = "4f2a91c-dirty"});
  const Json comparison = compareRuns(dirty, dirty);
  EXPECT_EQ(textAt(comparison, "comparable"), "unknown");
  EXPECT_EQ(outcomeOfAspect(comparison, "revision"), "unknown");
  EXPECT_THAT(textAt(comparison, "conclusion"), HasSubstr("assumes the same batch size"));
  EXPECT_EQ(textAt(compareRuns({}, {}), "faster"), "unknown");
  EXPECT_FALSE(comparisonAsText(Json(), {}).empty());
}

TEST(Comparison, StepsOfDifferentSizesNeedExamples) {
  EXPECT_EQ(textAt(comparedWithUsual({.flags = "--batch-size 64", .stepSeconds = 1.5}), "faster"), "unknown");
  EXPECT_EQ(textAt(comparedWithUsual({.stepSeconds = 1.5, .gpus = 4}), "faster"), "unknown");
  const Json comparison = compareRuns(comparedRun({.examples = 32}), comparedRun({"--batch-size 64", 1.5, 64}));
  EXPECT_EQ(textAt(comparison, "faster"), "b");
}

TEST(Comparison, NoiseAndUtilisationAreNotSpeed) {
  EXPECT_EQ(textAt(comparedWithUsual({.stepSeconds = 1.08, .drift = 0.3}), "faster"), "neither");
  const Json busier = comparedWithUsual({.stepSeconds = 0.99, .utilization = 95});
  EXPECT_EQ(textAt(busier, "faster"), "neither");
  EXPECT_THAT(textAt(busier, "conclusion"), HasSubstr("a busier device is not a faster run"));
}

}  // namespace
}  // namespace inquest
