#include "remedy/recovery.h"

#include <gtest/gtest.h>

namespace inquest {
namespace {

AttemptFacts failureOnFirstGpu() {
  return {.state = RunState::kFailed,
          .cause = Cause::kDeviceError,
          .symptom = "launch failure",
          .suspectNode = "n1",
          .suspectDevice = "GPU-1",
          .nodes = {"n1"},
          .devices = {"GPU-1"},
          .firstStep = 100,
          .lastStep = 1000,
          .hasCheckpoint = true,
          .stepSeconds = 2,
          .end = Instant()};
}

AttemptFacts followUpOn(const std::string& device, int64_t firstStep, int64_t lastStep) {
  return {.state = RunState::kRunning,
          .nodes = {"n1"},
          .devices = {device},
          .firstStep = firstStep,
          .lastStep = lastStep,
          .start = Instant(std::chrono::minutes(1))};
}

TEST(Recovery, NeedsAnotherDeviceTheCheckpointAndAStepBeyondTheFailure) {
  const Recovery recovery = judgeRecovery(failureOnFirstGpu(), followUpOn("GPU-2", 901, 1001));
  EXPECT_EQ(recovery.outcome, RecoveryOutcome::kRecovered);
  EXPECT_EQ(recovery.timeLost, std::chrono::seconds(60 + (100 * 2)));
  for (const auto& [followUp, isFinal] : {std::pair(followUpOn("GPU-1", 901, 1001), true),
                                          {followUpOn("n1/0000:3a:00.0", 901, 1001), false},
                                          {followUpOn("GPU-2", 100, 1001), true},
                                          {followUpOn("GPU-2", 901, 1000), false}}) {
    const Recovery unshown = judgeRecovery(failureOnFirstGpu(), followUp);
    EXPECT_EQ(unshown.outcome, RecoveryOutcome::kUnverified) << unshown.summary;
    EXPECT_EQ(unshown.isFinal, isFinal) << unshown.summary;
  }
}

TEST(Recovery, ARepeatBlamesTheProgramOnlyOnOtherHardwareThatThePlatformDoesNotFault) {
  AttemptFacts again = failureOnFirstGpu();
  EXPECT_EQ(judgeRecovery(failureOnFirstGpu(), again).outcome, RecoveryOutcome::kFailedSameWay);
  EXPECT_FALSE(failureFollowsProgram(failureOnFirstGpu(), again));
  again.devices = {"GPU-2"};
  EXPECT_EQ(judgeRecovery(failureOnFirstGpu(), again).pointsAt, "program");
  again.cause = Cause::kGpuLost;
  again.isConfirmed = true;
  EXPECT_FALSE(failureFollowsProgram(failureOnFirstGpu(), again));
  again.symptom = "another error";
  EXPECT_EQ(judgeRecovery(failureOnFirstGpu(), again).outcome, RecoveryOutcome::kFailedOtherwise);
}

}  // namespace
}  // namespace inquest
