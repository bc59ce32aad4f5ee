#include "fleet/precedents.h"

#include <gtest/gtest.h>

namespace inquest {
namespace {

PastAttempt pastFailure(const std::string& recipe, std::vector<std::string> nodes, Cause cause, int daysAgo = 1) {
  const Instant end = Instant(std::chrono::days(20'000 - daysAgo));
  return {.run = recipe,
          .recipe = recipe,
          .nodes = std::move(nodes),
          .start = end,
          .end = end,
          .outcome = Ending::kFailed,
          .symptom = cause == Cause::kException ? Symptom::kApplication : Symptom::kDevice,
          .cause = cause};
}

TEST(Precedents, CountOnlyThisWeeksOtherRecipesThatTheNodeMayHaveFailed) {
  const std::vector past = {
      pastFailure("a", {"n1"}, Cause::kDeviceError), pastFailure("a", {"n1"}, Cause::kDeviceError),
      pastFailure("b", {"n1"}, Cause::kGpuMemory),   pastFailure("old", {"n1"}, Cause::kDeviceError, 8),
      pastFailure("bug", {"n1"}, Cause::kException), pastFailure("wide", {"n1", "n2"}, Cause::kDeviceError)};
  EXPECT_EQ(precedentsOf(pastFailure("c", {"n1"}, Cause::kDeviceError, 0), past).recipesFailedThere, 3);
  EXPECT_EQ(precedentsOf(pastFailure("c", {"n1"}, Cause::kException, 0), past).recipesFailedThere, 0);
}

TEST(Precedents, BlameTheCodeOnlyIfNoOneNodeWasInAllTheOtherFailures) {
  const PastAttempt failure = pastFailure("a", {"n1"}, Cause::kDeviceError, 0);
  std::vector past = {pastFailure("a", {"n2", "bad"}, Cause::kDeviceError),
                      pastFailure("a", {"n3", "bad"}, Cause::kDeviceError)};
  EXPECT_EQ(precedentsOf(failure, past).otherNodesFailedAlike, 0);
  past.push_back(pastFailure("a", {"n4"}, Cause::kDeviceError));
  EXPECT_EQ(precedentsOf(failure, past).otherNodesFailedAlike, 3);
}

}  // namespace
}  // namespace inquest
