#include "remedy/retry_planner.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "remedy/attempt_facts.h"
#include "remedy/declaration.h"
#include "remedy/ladder.h"
#include "remedy/policy.h"

namespace inquest {
namespace {

using testing::HasSubstr;

constexpr int64_t kGibibyte = int64_t{1} << 30U;

RetrySubject subjectDeclaring(std::string_view text) {
  return {.target = "job/train",
          .declaration = parseDeclaration(text, "test").value(),
          .program = {{"train", "--batch=32"}},
          .memory = 8 * kGibibyte,
          .gpus = 4};
}

RetryDecision decisionOn(Cause cause, const RetrySubject& subject, std::string_view checkpoint = "/ckpt/step-40") {
  const JsonObject run{
      {"state", "failed"}, {"last_step", 45}, {"checkpoint", JsonObject{{"path", checkpoint}, {"step", 40}}}};
  return decideRetry(JsonObject{{"run", run}, {"verdict", JsonObject{{"cause", nameOf(cause)}}}}, subject, Settings(),
                     false);
}

TEST(RetryPlanner, MemoryThatNoNodeHasGivesWayToTheReducedConfiguration) {
  RetrySubject subject =
      subjectDeclaring("{batch_size: {argument: --batch}, accumulation: {variable: A, default: 1}, one_gpu: true}");
  EXPECT_EQ(decisionOn(Cause::kHostOom, subject).adaptation.memory, 12 * kGibibyte);
  subject.mostMemory = 10 * kGibibyte;
  const Adaptation reduced = decisionOn(Cause::kHostOom, subject).adaptation;
  EXPECT_EQ(reduced.memory, std::nullopt);
  EXPECT_EQ(reduced.gpus, 1);
  subject.declaration.reset();
  EXPECT_THAT(decisionOn(Cause::kHostOom, subject).refusal, HasSubstr("no reduced configuration"));
}

TEST(RetryPlanner, ACheckpointsPathFromTheLogIsNeverMoreThanAWord) {
  const RetrySubject subject = subjectDeclaring(R"(resume: {argument: --from, value: "{checkpoint}@{step}"})");
  EXPECT_EQ(decisionOn(Cause::kTimeLimit, subject).adaptation.settings.at(0).value, "/ckpt/step-40@40");
  for (const std::string_view path : {"/ckpt/$(reboot)", "--no-sandbox", "/a b", "/ckpt;id", "{checkpoint}"})
    EXPECT_THAT(decisionOn(Cause::kTimeLimit, subject, path).refusal, HasSubstr("no plain one"));
}

TEST(RetryPlanner, ADisruptionIsFreeOnlyWhileTheRunCannotBeItsCause) {
  RetrySubject subject = subjectDeclaring("resume: automatic");
  subject.lineage = {.retries = 3, .failed = AttemptFacts{.lastStep = 44}};
  for (const Cause cause : {Cause::kPreempted, Cause::kEvicted, Cause::kNodeLost})
    EXPECT_EQ(decisionOn(cause, subject).refusal, "");
  subject.lineage.failed = AttemptFacts{.lastStep = 45};
  EXPECT_EQ(decisionOn(Cause::kPreempted, subject).refusal, "");
  for (const Cause cause : {Cause::kEvicted, Cause::kNodeLost, Cause::kTimeLimit})
    EXPECT_THAT(decisionOn(cause, subject).refusal, HasSubstr("retries_per_run"));
}

TEST(RetryPlanner, WhatIsUncertainOrCannotBeUndoneNeedsAPerson) {
  RetrySubject subject = subjectDeclaring("{resume: automatic, checkpoint_volume: data}");
  subject.claims = {{"data", "data", "/ckpt", kGibibyte, true}};
  for (const Cause cause : {Cause::kStorageFull, Cause::kCollectiveTimeout, Cause::kNoEvidence})
    EXPECT_TRUE(decisionOn(cause, subject).needsPerson) << nameOf(cause);
  EXPECT_FALSE(decisionOn(Cause::kTimeLimit, subject).needsPerson);
  subject.notWanted = "somebody stopped it";
  EXPECT_EQ(decisionOn(Cause::kTimeLimit, subject).refusal, subject.notWanted);
}

TEST(Ladder, AVolumeThatMayHoldACheckpointIsKept) {
  RetrySubject subject =
      subjectDeclaring("{checkpoint_volume: data, checkpoint_destination: {variable: HUB, value: a/b}}");
  subject.claims = {{"data", "claim"}};
  const auto rungAfter = [&](bool hasRun) {
    return decideRung(Cause::kVolumeZone, {.waited = std::chrono::hours(1), .hasRun = hasRun}, subject, {}, Settings(),
                      false)
        .adaptation.rung;
  };
  EXPECT_EQ(rungAfter(false), 3);
  EXPECT_EQ(rungAfter(true), 0);
  subject.lineage.failed = AttemptFacts{.hasCheckpoint = true};
  EXPECT_EQ(rungAfter(false), 0);
}

TEST(Policy, TheFirstRuleThatMatchesCountsAndRetryingIsOptIn) {
  PolicySettings policy{.rules = {{.causes = {Cause::kGpuOom}, .mode = PolicyMode::kObserve},
                                  {.namespaces = {"ml"}, .mode = PolicyMode::kAct}}};
  Incident incident{
      .kind = IncidentKind::kFailure, .scheduler = Scheduler::kKubernetes, .cause = Cause::kPreempted, .space = "ml"};
  EXPECT_EQ(modeFor(incident, policy), PolicyMode::kPropose);
  policy.retry = true;
  EXPECT_EQ(modeFor(incident, policy), PolicyMode::kAct);
  incident.scheduler = Scheduler::kSlurm;
  EXPECT_EQ(modeFor(incident, policy), PolicyMode::kObserve);
  incident.scheduler = Scheduler::kKubernetes;
  incident.cause = Cause::kGpuOom;
  EXPECT_EQ(modeFor(incident, policy), PolicyMode::kObserve);
}

TEST(Policy, TheBackOffDoublesFromTheSecondRetry) {
  const AttemptFacts failed{.cause = Cause::kGpuOom, .end = Instant()};
  EXPECT_EQ(endOfBackOff(failed, 0, {}), std::nullopt);
  EXPECT_EQ(endOfBackOff(failed, 3, {}), Instant(std::chrono::minutes(4)));
  EXPECT_EQ(endOfBackOff(failed, 1000, {}), Instant(std::chrono::minutes(64)));
  EXPECT_EQ(endOfBackOff({.cause = Cause::kPreempted, .end = Instant()}, 3, {}), std::nullopt);
}

TEST(RetryPlanner, ASmallerBatchIsTheLargestDivisorThatFits) {
  RetrySubject subject = subjectDeclaring("{batch_size: {argument: --batch}, accumulation: {variable: A, default: 1}}");
  for (const auto& [batch, smaller] : {std::pair("36", "18"), {"49", "7"}, {"3", "1"}, {"2147483647", "1"}}) {
    subject.program.words = {"train", "--batch", batch};
    EXPECT_EQ(smallerBatch(subject, 2).value().front().value, smaller);
  }
}

}  // namespace
}  // namespace inquest
