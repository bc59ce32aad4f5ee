#include <fmt/format.h>
#include <gmock/gmock.h>

#include "readers/slurm/host_list.h"
#include "readers/slurm/slurm_readers.h"
#include "slurm/jobs.h"
#include "support/reader_result.h"

namespace inquest {
namespace {

ReaderResult slurmText(std::string_view text) { return {slurmTextReaders(), text}; }

std::string sacctEvents(std::string_view rows) {
  return slurmText(fmt::format("JobID|State|ExitCode\n{}", rows)).events();
}

std::string faultOfDrain(std::string_view state, std::string_view reason) {
  return slurmText(fmt::format(
                       "NodeName=n1 Arch=x86_64\n   State={} ThreadsPerCore=1\n   Reason={} [root@2026-03-14T03:02:04]",
                       state, reason))
      .faults();
}

constexpr std::string_view kSacctTable =
    "       JobID    JobName  Partition      State ExitCode        NodeList \n"
    "------------ ---------- ---------- ---------- -------- --------------- \n"
    "1234567        my train        gpu OUT_OF_ME+    0:125      gpu[01-02] \n"
    "1234567.bat+      batch            OUT_OF_ME+    0:125           gpu01 \n"
    "1234567.ext+     extern             COMPLETED      0:0      gpu[01-02] \n";

constexpr std::string_view kScontrolJob =
    "JobId=90 ArrayJobId=82 ArrayTaskId=3 JobName=a b\n   UserId=ana(7) GroupId=ml(7)\n"
    "   JobState=RUNNING Reason=None Dependency=(null)\n   Requeue=1 Restarts=2 ExitCode=0:0\n"
    "   StartTime=2026-03-14T01:00:00 EndTime=2026-03-15T01:00:00\n   ReqNodeList=(null)\n   NodeList=n[1-2]\n";

constexpr std::string_view kSinfoReasons =
    "REASON               USER      TIMESTAMP           NODELIST\n"
    "Not responding       slurm     2026-03-14T03:02:04 n[1-2]\n"
    "gres/gpu count repor slurm     2026-03-14T03:02:04 n3\n"
    "GPU check says Xid 7 root      2026-03-14T03:02:04 n4\n"
    "ana@login:~$ echo that was all of it\n";

constexpr std::string_view kSqueueTable =
    "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n"
    "7_[1-9] gpu my job ana PD 0:00 1 (ReqNodeNotAvail, Reserved for maintenance)\n"
    "8 gpu b ana R 1:00 2 n[1-2]\n";

}  // namespace

TEST(SlurmHostLists, ExpandRangesProductsAndSuffixes) {
  EXPECT_THAT(expandHostList("g[09-10,7],a[1-2]b[1-2],x[1]-ib").value(),
              testing::ElementsAre("g09", "g10", "g7", "a1b1", "a1b2", "a2b1", "a2b2", "x1-ib"));
}

TEST(SlurmHostLists, RefuseWhatIsMalformedOrHuge) {
  for (const char* list : {"", "a,", "a[", "a[2-1]", "a[1-+", "a[]", "a b", "a[0-999999999999]", "a[1-200]b[1-200]"})
    EXPECT_FALSE(expandHostList(list)) << list;
  EXPECT_EQ(expandHostList("a[1-20000]").value().size(), kMostHostsInList);
}

TEST(Sacct, ReadsATableWithCutColumns) {
  const ReaderResult read = slurmText(kSacctTable);
  ASSERT_EQ(read.log.workloads.size(), 1U);
  EXPECT_EQ(read.events(), "slurm.oom");
  EXPECT_THAT(read.log.workloads[0].nodes, testing::ElementsAre("gpu01", "gpu02"));
}

TEST(Sacct, ReadsATableWhoseBlanksWereCollapsed) {
  const ReaderResult read = slurmText(
      "JobID JobName Partition State ExitCode End\n----- ---- ---- ---- ---- ----\n"
      "7 a gpu FAILED 1:0 2026-03-14T03:00:00\n7.0 python CANCELLED by 5 0:11 2026-03-14T02:00:00\n");
  EXPECT_EQ(read.events(), "slurm.task_crashed");
  EXPECT_EQ(formatClock(read.log.workloads[0].segment.observations[0].time.face), "02:00:00");
}

TEST(Sacct, ReadsAnyDelimiterLineFeedsInFieldsAndNoHeader) {
  EXPECT_EQ(slurmText("JobName;;JobID;;Comment;;State;;\na;;7;;two\nlines;;TIMEOUT;;\n").events(), "slurm.time_limit");
  EXPECT_EQ(slurmText("JobID,State,NodeList\n7,PREEMPTED,n[1,3]").log.workloads.at(0).nodes.size(), 2U);
  EXPECT_EQ(slurmText("7|train|CANCELLED by 5|0:0").events(), "slurm.cancelled");
}

TEST(Sacct, OnlyTheLastRealStepCountsAgainstACompletedJob) {
  EXPECT_EQ(sacctEvents("7|COMPLETED|0:0\n7.batch|COMPLETED|0:0\n7.0|FAILED|1:0"), "slurm.task_failed");
  EXPECT_EQ(sacctEvents("7|COMPLETED|0:0\n7.0|FAILED|1:0\n7.1|COMPLETED|0:0"), "");
  EXPECT_EQ(sacctEvents("7|COMPLETED|0:0\n7.extern|OUT_OF_MEMORY|0:125"), "");
  EXPECT_EQ(sacctEvents("7|RUNNING|0:0\n7.0|FAILED|1:0"), "");
}

TEST(Sacct, AnEndingExplainsItsStepsExceptOneThatRanOutOfMemory) {
  EXPECT_EQ(sacctEvents("7|TIMEOUT|0:0\n7.0|CANCELLED|0:15"), "slurm.time_limit");
  EXPECT_EQ(sacctEvents("7|TIMEOUT|0:0\n7.0|OUT_OF_MEMORY|0:125"), "slurm.oom slurm.time_limit");
  EXPECT_EQ(sacctEvents("7|FAILED|137:0"), "slurm.task_killed");
}

TEST(Sacct, NumbersAttemptsAndNamesTheFailedNode) {
  const ReaderResult read = slurmText("JobID|State|FailedNode|NodeList\n7|NODE_FAIL|n2|n[1-2]\n7|COMPLETED||n[3-4]");
  EXPECT_EQ(read.events(), "slurm.node_failure@n2");
  EXPECT_EQ(read.log.workloads.at(0).attempt, 0);
  EXPECT_EQ(read.log.workloads.at(1).attempt, 1);
}

TEST(Sacct, ACutRowOrHostListIsAGap) {
  EXPECT_EQ(slurmText("JobID|State|ExitCode|NodeList\n7|FAILED|1").gaps.size(), 1U);
  const ReaderResult read = slurmText("JobID|State|NodeList\n7|FAILED|gpu[01-+");
  EXPECT_EQ(read.gaps.size(), 1U);
  EXPECT_EQ(read.events(), "slurm.task_failed");
}

TEST(Scontrol, ARunningJobHasNoEnd) {
  const Workload job = slurmText(kScontrolJob).log.workloads.at(0);
  EXPECT_EQ(job.id, "82_3");
  EXPECT_EQ(job.user, "ana");
  EXPECT_EQ(job.attempt, 2);
  EXPECT_EQ(job.nodes.size(), 2U);
  EXPECT_TRUE(job.start.known());
  EXPECT_FALSE(job.end.known());
}

TEST(Scontrol, EachReasonToWaitHasItsCause) {
  const std::vector<std::pair<std::string, Cause>> reasons = {
      {"Priority", Cause::kQueued},
      {"Dependency", Cause::kQueued},
      {"DependencyNeverSatisfied", Cause::kQueued},
      {"JobHeldUser", Cause::kQueued},
      {"Nodes_required_for_job_are_DOWN", Cause::kQueued},
      {"AssocGrpGRES", Cause::kQuota},
      {"QOSMaxWallDurationPerJobLimit", Cause::kQuota},
      {"PartitionTimeLimit", Cause::kQuota},
      {"QOSNotAllowed", Cause::kAdmissionDenied},
      {"BadConstraints", Cause::kPlacementRules},
      {"PartitionDown", Cause::kPlacementRules},
      {"ReqNodeNotAvail, UnavailableNodes:n1", Cause::kPlacementRules},
      {"MaxMemPerLimit", Cause::kInsufficientMemory},
      {"launch_failed_requeued_held", Cause::kNodeConfig}};
  for (const auto& [reason, cause] : reasons) {
    const ReaderResult read = slurmText(fmt::format("JobState=PENDING Reason={} Dependency=(null)", reason));
    EXPECT_EQ(read.log.workloads.at(0).segment.observations.at(0).rule->cause, cause) << reason;
  }
}

TEST(Scontrol, AJobWhoseReservationIsGoneIsHeld) {
  for (const char* reason : {"ReservationInvalid", "Reservation_r1_was_deleted", "Reservation_r1_is_invalid"}) {
    const ReaderResult read = slurmText(fmt::format("JobState=RESV_DEL_HOLD Reason={} Dependency=(null)", reason));
    EXPECT_EQ(read.log.workloads.at(0).segment.observations.at(0).rule->id, "slurm.pending.held") << reason;
  }
}

TEST(Scontrol, AnExpeditedJobWaits) {
  const std::string record =
      "JobId=7 JobName=a\n   JobState=EXPEDITING Reason=Resources\n   StartTime=1773457324 EndTime=1773460924\n";
  EXPECT_EQ(slurmText(record).log.workloads.at(0).state, RunState::kPending);
  const JobAttempt attempt = attemptWithRawId(record, "7");
  EXPECT_TRUE(attempt.isLive());
  EXPECT_FALSE(attempt.start || attempt.end);
}

TEST(SlurmNodes, AReasonThatNamesAFaultGetsItsCause) {
  const std::vector<std::pair<std::string, std::string>> reasons = {{"Node unexpectedly rebooted", "rebooted"},
                                                                    {"Epilog error", "script_failed"},
                                                                    {"Low RealMemory", "low_resources"},
                                                                    {"NHC: GPU=3 ECC errors", "gpu_memory"},
                                                                    {"GPU 2 has fallen off the bus", "gpu_lost"},
                                                                    {"ib0 link down", "fabric"},
                                                                    {"NVLink errors", "gpu_link"},
                                                                    {"GPU overheating", "gpu_heat"},
                                                                    {"bad DIMM", "host_hardware"},
                                                                    {"/tmp is full", "disk_full"},
                                                                    {"/data not mounted", "mount_missing"},
                                                                    {"Kill task failed", "unkillable"}};
  for (const auto& [reason, rule] : reasons)
    EXPECT_EQ(faultOfDrain("IDLE+DRAIN", reason), fmt::format("slurm.node.{}@n1", rule));
  EXPECT_THAT(faultOfDrain("IDLE+DRAIN", "Xid 79"), testing::StartsWith("xid.79"));
}

TEST(SlurmNodes, PlannedWorkAndPowerSavingAccuseNothing) {
  for (const char* reason : {"maintenance", "InfiniBand firmware upgrade", "enable ECC", "correctable ECC errors",
                             "no ECC errors found", "lib error"})
    EXPECT_EQ(faultOfDrain("DOWN+NOT_RESPONDING", reason), "slurm.node.out_of_service@n1") << reason;
  EXPECT_EQ(faultOfDrain("DOWN+CLOUD+POWERED_DOWN", "Not responding"), "");
  EXPECT_EQ(faultOfDrain("IDLE", "ECC error"), "");
  EXPECT_EQ(slurmText("NodeName=n1 State=IDLE\nPartitionName=p\n   State=DOWN TotalCPUs=4").faults(), "");
}

TEST(Sinfo, ReadsReasonsAndDoesNotTrustACutXid) {
  EXPECT_EQ(
      slurmText(kSinfoReasons).faults(),
      "slurm.node.not_responding@n1 slurm.node.not_responding@n2 slurm.node.gres_count@n3 slurm.node.gpu_unhealthy@n4");
}

TEST(Sinfo, ReadsStatesOncePerNode) {
  EXPECT_EQ(
      slurmText("PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\na* up infinite 1 down* n1\nb up infinite 1 down* n1\n"
                "b up infinite 1 drain n2\nb up infinite 9 idle~ c[1-9]\nb up infinite 1 mix n3")
          .faults(),
      "slurm.node.not_responding@n1 slurm.node.out_of_service@n2");
}

TEST(Squeue, ReadsReasonsAndNodes) {
  const ReaderResult read = slurmText(kSqueueTable);
  ASSERT_EQ(read.log.workloads.size(), 2U);
  EXPECT_EQ(read.log.workloads[0].id, "7");
  EXPECT_EQ(read.events(), "slurm.pending.maintenance");
  EXPECT_EQ(read.log.workloads[1].nodes.size(), 2U);
}

TEST(Slurmctld, ExpandsHostListsAndReadsReasons) {
  const ReaderResult read = slurmText(
      "[2026-03-14T03:02:04.118] error: Nodes n[1-2] not responding, setting DOWN\n"
      "[2026-03-14T03:02:05.118] update_node: node n3 reason set to: ECC error");
  EXPECT_EQ(read.faults(), "slurm.node.not_responding@n1 slurm.node.not_responding@n2 slurm.node.gpu_memory@n3");
  EXPECT_TRUE(read.log.ofNode.at(0).time.known());
}

TEST(SlurmJson, ReadsOldAndNewSchemas) {
  const auto json = [](std::string_view text) { return ReaderResult(readSlurmJson, text); };
  EXPECT_EQ(json(R"({"jobs":[{"job_id":7,"job_state":"FAILED","exit_code":9}]})").events(), "slurm.task_killed");
  EXPECT_EQ(json(R"({"job_id":7,"state":{"current":["COMPLETED"]},"steps":[{"step":{"id":"7.0"},"state":["CANCELLED"],
      "exit_code":{"signal":{"id":{"set":true,"number":11}}}}]})")
                .events(),
            "slurm.task_crashed");
  EXPECT_EQ(
      json(
          R"({"nodes":[{"name":"n1","state":"idle","state_flags":["DRAIN"],"real_memory":1,"reason":"Prolog error"}]})")
          .faults(),
      "slurm.node.script_failed@n1");
  EXPECT_EQ(
      json(
          R"({"sinfo":[{"node":{"state":["DOWN"]},"nodes":{"nodes":["n1"]},"reason":{"description":"Not responding"}}]})")
          .faults(),
      "slurm.node.not_responding@n1");
  EXPECT_FALSE(json(R"({"jobs":[{"job_id":7,"state":"ok"},3],"nodes":[{"name":"a"}]})").recognised);
}

TEST(SlurmReaders, SurviveEveryCut) {
  for (const std::string_view text : {kSacctTable, kScontrolJob, kSinfoReasons, kSqueueTable}) {
    for (size_t at = 0; at < text.size(); ++at) {
      EXPECT_NO_THROW(slurmText(text.substr(0, at)));
      EXPECT_NO_THROW(slurmText(text.substr(at)));
    }
  }
}

TEST(SlurmReaders, HaveSignaturesThatCanBeSearched) {
  for (const TextReader& reader : slurmTextReaders()) {
    for (const std::string_view text : reader.signatures)
      EXPECT_TRUE(text.size() >= 8 && text == lowerCased(text)) << text;
  }
}

TEST(SacctWithoutHeader, DefaultColumnsAreReadAndProseIsNot) {
  const ReaderResult rows(slurmTextReaders(),
                          "81_2         sweep       gpu      ml         16  COMPLETED      0:0 \n"
                          "81_3         sweep       gpu      ml         16     FAILED      1:0 \n"
                          "12 tests FAILED at 1:0 today\n");
  ASSERT_EQ(rows.log.workloads.size(), 2);
  EXPECT_EQ(rows.events(1), "slurm.task_failed");
}

TEST(SacctResizing, KeepsTheNodeThatWasLost) {
  const ReaderResult rows(slurmTextReaders(),
                          "JobID|State|ExitCode|NodeList\n7|RESIZING|0:0|n[1-2]\n7|FAILED|1:0|n1\n");
  EXPECT_THAT(rows.log.workloads.at(0).nodes, testing::ElementsAre("n1", "n2"));
}

}  // namespace inquest
