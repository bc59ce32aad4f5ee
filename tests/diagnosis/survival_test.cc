#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/logs.h"

namespace inquest {
namespace {

constexpr std::string_view kOutOfMemory = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.";
constexpr const char* kFinished = "`Trainer.fit` stopped: `max_epochs=3` reached.\n";

bool isHealthy(std::string log) { return diagnoseLog(std::move(log)).verdict.cause == Cause::kHealthy; }

}  // namespace

TEST(Survival, AWaitInSlurmsQueueIsOverOnceAnotherRecordShowsTheJobStarted) {
  const std::string waiting =
      "JobID|User|Cluster|State|ExitCode|Start|End|NodeList\n7|ada|lab|PENDING|0:0|Unknown|Unknown|None assigned\n";
  EXPECT_EQ(diagnoseFiles({{"sacct.txt", waiting}}).verdict.cause, Cause::kQueued);
  for (const auto& [word, state] : {std::pair{"RUNNING", RunState::kRunning}, {"COMPLETED", RunState::kSucceeded}}) {
    const std::string record = fmt::format(
        "JobId=7 JobName=train\n   UserId=ada(1000) GroupId=ada(1000)\n   JobState={} Reason=None\n"
        "   ExitCode=0:0\n   StartTime=2026-03-14T09:00:00 EndTime=Unknown\n   NodeList=gpu02\n",
        word);
    const Report report = diagnoseFiles({{"sacct.txt", waiting}, {"scontrol-job.txt", record}});
    EXPECT_EQ(report.verdict.cause, Cause::kHealthy) << word;
    EXPECT_EQ(report.run.state, state);
  }
}

TEST(Survival, AnErrorIsRuledOutWhenTheSameRankGoesOn) {
  const Report report =
      diagnoseLog(stepLines(1, 3, "[rank1]: ") + tracebackOf(kOutOfMemory, "[rank1]: ") + stepLines(4, 4, "[rank1]: "));
  EXPECT_EQ(report.verdict.cause, Cause::kHealthy);
  EXPECT_EQ(report.run.state, RunState::kUnknown);
  EXPECT_EQ(report.ruledOut.at(0).at.line, 11U);
}

TEST(Survival, OtherRanksProgressProvesNothing) {
  EXPECT_EQ(diagnoseLog(tracebackOf(kOutOfMemory, "[rank1]: ") + stepLines(4, 60, "[rank0]: ")).verdict.rank, 1);
  EXPECT_EQ(diagnoseLog(tracebackOf(kOutOfMemory, "[rank1]: ") + stepLines(4, 60)).verdict.rank, 1);
}

TEST(Survival, ProgressFromBeforeTheErrorIsOnlyBuffered) {
  EXPECT_FALSE(isHealthy("2026-03-14 03:00:10 ERROR KeyError: 'x'\n" + stepLines(1, 9, "2026-03-14 03:00:05 ")));
}

TEST(Survival, ALittleUnlabelledProgressDoesNotClearAnErrorThatALauncherConfirms) {
  const std::string log = stepLines(1, 3) + tracebackOf("KeyError: 'x'") + stepLines(4, 6);
  EXPECT_TRUE(isHealthy(log));
  EXPECT_EQ(diagnoseLog(log + "srun: error: gpu-1: task 0: Exited with exit code 1\n").verdict.title, "KeyError");
}

TEST(Survival, OfARepeatedErrorTheLastIsCited) {
  std::string log;
  for (int round = 0; round < 4; ++round)
    log += stepLines(10 * round, 10 * round + 9) + std::string(kOutOfMemory) + "\n";
  EXPECT_EQ(diagnoseLog(log).verdict.at.line, 44U);
}

TEST(Survival, AClosingSummaryIsNoProgress) {
  const std::string footer = "wandb: Run summary:\nwandb:  train/loss 2.1\n  train_loss = 0.4\n";
  EXPECT_FALSE(isHealthy(std::string(kOutOfMemory) + "\n" + footer));
  EXPECT_FALSE(isHealthy("step 4 loss nan\nstep 5 loss nan\nstep 6 loss nan\n" + footer));
}

TEST(Survival, ThousandsOfLaterStepsAreNotBuffered) {
  const std::string log = tracebackOf("KeyError: 1", "[rank3]: ") + stepLines(1, 1000);
  EXPECT_EQ(diagnoseLog(log + tracebackOf(kOutOfMemory, "[rank1]: ")).verdict.rank, 1);
  EXPECT_EQ(diagnoseLog(log + "srun: error: gpu-1: task 3: Exited with exit code 1\n").verdict.title, "KeyError");
}

TEST(Survival, QuotedDataIsNoError) {
  EXPECT_TRUE(isHealthy("[INFO] retry_on_errors: [\"uncorrectable ECC error encountered\"]\n"));
  EXPECT_TRUE(isHealthy("Sample: 'How do I fix an uncorrectable ECC error encountered here?'\n"));
  EXPECT_FALSE(isHealthy("{\"level\":\"error\",\"msg\":\"CUDA error: uncorrectable ECC error encountered\"}\n"));
}

TEST(Survival, TheWholeLossDecidesAndNotOneOfItsTerms) {
  EXPECT_TRUE(isHealthy("step 1 mask_loss nan loss 2\nstep 2 mask_loss nan loss 2\nstep 3 mask_loss nan loss 2\n"));
  EXPECT_FALSE(isHealthy("step 1 aux_loss 0 loss nan\nstep 2 aux_loss 0 loss nan\nstep 3 aux_loss 0 loss nan\n"));
}

TEST(Survival, ABarsLastRedrawIsNoSurvival) {
  EXPECT_FALSE(isHealthy(" 5%|# | 5/99 [00:05<01:00, 1it/s]\n" + tracebackOf("KeyError: 1") +
                         " 6%|# | 6/99 [00:06<01:00, 1it/s]\n"));
}

TEST(Survival, HarmlessTracebacksEndNothing) {
  EXPECT_TRUE(isHealthy("--- Logging error ---\n" + tracebackOf("TypeError: not all arguments converted")));
  EXPECT_TRUE(isHealthy("Exception ignored in: <function Loader.__del__>\n" +
                        tracebackOf("AssertionError: can only join a child")));
  EXPECT_TRUE(isHealthy("OSError: [Errno 5] Input/output error\n" + chatter(40)));
}

TEST(Survival, ABatchScriptsCheerDoesNotHideACrash) {
  EXPECT_FALSE(isHealthy(tracebackOf("KeyError: 1") + "Training finished\n"));
  EXPECT_FALSE(isHealthy("Killed\nSuccessfully completed.\n"));
  EXPECT_EQ(diagnoseLog(stepLines(1, 3) + "Training finished\n").run.state, RunState::kSucceeded);
}

TEST(Survival, NoiseAfterTheEndIsNoFailureButAFailedSaveIs) {
  const std::string run = stepLines(1, 3) + kFinished;
  EXPECT_TRUE(isHealthy(run + tracebackOf("RuntimeError: Connection closed by peer [10.0.0.1]:1", "[rank1]: ")));
  EXPECT_EQ(diagnoseLog(run + tracebackOf("OSError: [Errno 122] Disk quota exceeded")).verdict.cause,
            Cause::kStorageFull);
  EXPECT_FALSE(isHealthy(run + "Segmentation fault (core dumped)\n"));
}

TEST(Survival, ALossMustStayNanToCount) {
  const std::string nans = "step 4 loss nan\nstep 5 loss nan\nstep 6 loss nan\n";
  const Report report = diagnoseLog(stepLines(1, 3) + nans + kFinished);
  EXPECT_EQ(report.verdict.cause, Cause::kNumerical);
  EXPECT_EQ(report.verdict.at.line, 4U);
  EXPECT_TRUE(isHealthy(stepLines(1, 3) + nans + stepLines(7, 7)));
  EXPECT_TRUE(isHealthy(stepLines(1, 3) + "step 4 loss nan\n"));
  EXPECT_TRUE(
      isHealthy("step 1 loss 2.0 grad_norm nan\nstep 2 loss 2.0 grad_norm nan\nstep 3 loss 2.0 grad_norm nan\n"));
}

TEST(Survival, ANanIsBlamedOnTheRankThatHadItAtTheEarliestStep) {
  const std::string nans = "step 5 loss nan\nstep 6 loss nan\nstep 7 loss nan\n";
  EXPECT_EQ(diagnoseFiles({{"rank0.log", nans}, {"rank1.log", "step 4 loss nan\n" + nans}}).verdict.rank, 1);
}

TEST(Survival, SkippedStepsAreFatalOnlyOnceTheLossScaleIsSpent) {
  const auto skipped = [](std::string_view scale) {
    std::string log;
    for (int step = 1; step <= 4; ++step)
      log += fmt::format(" iteration {}/ 99 | learning rate: 1E-04 | loss scale: {} | grad norm: nan |\n", step, scale);
    return log;
  };
  EXPECT_TRUE(isHealthy(skipped("65536.0")));
  EXPECT_FALSE(isHealthy(skipped("1.0")));
}

TEST(Attempts, TheLastThatEndedIsJudgedAndTheOthersAreFindings) {
  const Report report =
      diagnoseLog(stepLines(1, 9) + tracebackOf("KeyError: 1") + stepLines(5, 7) + tracebackOf(kOutOfMemory));
  EXPECT_EQ(report.verdict.cause, Cause::kGpuOom);
  EXPECT_EQ(report.run.attempt, 1);
  EXPECT_EQ(report.run.lastStep, 7);
  EXPECT_EQ(report.findings.at(1).cause, Cause::kException);
}

TEST(Attempts, AFailureStandsUntilALaterAttemptPassesItsStep) {
  const std::string failed = stepLines(1, 9) + tracebackOf("KeyError: 1");
  EXPECT_FALSE(isHealthy(failed + stepLines(5, 8)));
  const Report recovered = diagnoseLog(failed + stepLines(5, 10));
  EXPECT_EQ(recovered.verdict.cause, Cause::kHealthy);
  EXPECT_EQ(recovered.findings.size(), 1U);
}

TEST(Attempts, JobsThatAppendToOneFileAreAttempts) {
  const auto ending = [](int job, std::string_view reason) {
    return fmt::format("slurmstepd: error: *** JOB {} ON gpu-1 CANCELLED AT 2026-03-14T09:00:00 DUE TO {} ***\n", job,
                       reason);
  };
  const Report report = diagnoseLog(ending(7, "PREEMPTION") + chatter(3) + ending(8, "TIME LIMIT"));
  EXPECT_EQ(report.verdict.cause, Cause::kTimeLimit);
  EXPECT_EQ(report.run.id, "8");
}

TEST(Attempts, TorchrunsLogFolderGivesAttemptAndRank) {
  const Report report = diagnoseFiles({{"none_a1/attempt_0/0/stderr.log", tracebackOf("KeyError: 1")},
                                       {"none_a1/attempt_1/0/stdout.log", stepLines(1, 5)},
                                       {"none_a1/attempt_1/1/stderr.log", tracebackOf(kOutOfMemory)}});
  EXPECT_EQ(report.verdict.cause, Cause::kGpuOom);
  EXPECT_EQ(report.verdict.rank, 1);
  EXPECT_EQ(report.run.lastStep, 5);
}

}  // namespace inquest
