#pragma once

#include "base/result.h"
#include "base/time.h"

// Made-up runs, written as a recorder would write them. All that is said of them comes from the real diagnosis.
namespace inquest {

enum class SampleStory : uint8_t {
  kSteady,
  kLostGpu,
  kHotGpu,
  kInputStall,
  kSlowCheckpoints,
  kMemoryLeak,
  kGpuOom,
  kTpu
};

struct SamplePlan {
  std::string name;
  SampleStory story = SampleStory::kSteady;
  int nodes = 1;
  Duration length{};
  /// How long ago it ended.
  Duration age{};
  double stepSeconds = 1;
  int batchSize = 512;
  /// Between two samples.
  Duration interval = std::chrono::seconds(30);
  /// Lines of output for each sample and node.
  int lines = 1;
  /// Its number on Slurm, if it ran there.
  int job = 0;
  /// The step from which it resumes.
  int firstStep = 0;
};

Result<void> writeSampleRun(const std::string& stateDir, const SamplePlan& plan, Instant now);

/// Those of `inquest serve --demo`.
Result<void> writeSampleRuns(const std::string& stateDir, Instant now);

}  // namespace inquest
