#include <fmt/format.h>
#include <gmock/gmock.h>

#include "investigate/kubernetes/attempts.h"
#include "investigate/kubernetes/bearing.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/past.h"
#include "kubernetes/pod_logs.h"
#include "support/logs.h"

namespace inquest {
namespace {

using testing::UnorderedElementsAre;

std::string atMinute(int minute) { return fmt::format("2026-03-14T03:{:02}:00Z", minute); }

/// Index `index` of a Job, on the node n. It has failed if `ended` is given.
PodRecord indexedPod(std::string_view name, int index, int created, std::optional<int> ended = {}) {
  const std::string state =
      ended ? fmt::format(R"("terminated": {{"reason": "Error", "finishedAt": "{}"}})", atMinute(*ended))
            : R"("running": {})";
  return {parseJson(fmt::format(
      R"({{"metadata": {{"name": "{0}", "uid": "{0}", "resourceVersion": "1", "creationTimestamp": "{1}", "ownerReferences": [{{"name": "j"}}],
"annotations": {{"batch.kubernetes.io/job-completion-index": "{2}"}}}}, "spec": {{"nodeName": "n"}},
"status": {{"phase": "{3}", "containerStatuses": [{{"state": {{{4}}}}}]}}}})",
      name, atMinute(created), index, ended ? "Failed" : "Running", state))};
}

std::vector<std::string> namesOfPods(const std::vector<PodRecord>& pods) {
  std::vector<std::string> names;
  names.reserve(pods.size());
  for (const PodRecord& record : pods) names.push_back(objectName(record.pod));
  return names;
}

TEST(PodAttempts, TheEarlierOneIsWhoeverRanBesideThePodThatWasLastReplaced) {
  WorkloadObjects objects;
  objects.pods = {indexedPod("a0", 0, 0, 5),  indexedPod("b0", 1, 0, 6), indexedPod("a1", 0, 7, 20),
                  indexedPod("b1", 1, 7, 22), indexedPod("a2", 0, 21),   indexedPod("b2", 1, 23),
                  indexedPod("c", 2, 0)};
  const PodAttempts attempts = splitIntoAttempts(objects);
  EXPECT_THAT(namesOfPods(attempts.current), UnorderedElementsAre("a2", "b2", "c"));
  EXPECT_THAT(namesOfPods(attempts.earlier), UnorderedElementsAre("a1", "b1", "c"));
  EXPECT_EQ(attempts.replacements, 2);
}

TEST(PodAttempts, WorkersThatWereKilledAfterASuccessDoNotCount) {
  WorkloadObjects objects{parseJson(R"({"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}})")};
  objects.pods = {indexedPod("worker", 0, 0, 5)};
  EXPECT_TRUE(splitIntoAttempts(objects).current.empty());
}

std::string healthKeptOf(std::initializer_list<std::string_view> states) {
  PodRecord record;
  for (int revision = 1; const std::string_view state : states) {
    addRevision(
        record,
        parseJson(fmt::format(
            R"({{"metadata": {{"resourceVersion": "{}"}}, "status": {{"containerStatuses": [{{"allocatedResourcesStatus": [{{"resources": [{{"health": "{}"}}]}}]}}]}}}})",
            revision++, state)));
  }
  const auto shows = [&](std::string_view health) {
    return showsHealth(record.pod, health) || showsHealth(record.withHealth, health);
  };
  if (shows("Unhealthy")) return "Unhealthy";
  return shows("Healthy") ? "Healthy" : "Unknown";
}

TEST(PodRevisions, OnlyAHealthyReportTakesBackAnUnhealthyOne) {
  EXPECT_EQ(healthKeptOf({"Healthy", "Unhealthy", "Unknown", ""}), "Unhealthy");
  EXPECT_EQ(healthKeptOf({"Unhealthy", "Healthy", ""}), "Healthy");
  EXPECT_EQ(healthKeptOf({"Unhealthy", "Healthy", "Unknown", ""}), "Unknown");
}

TEST(NodeOutages, OneAfterTheKubeletReportedTheEndIsDropped) {
  const auto keepsOutageAt = [](int minute, const PodRecord& pod) {
    std::vector<Json> nodes = {parseJson(fmt::format(
        R"({{"metadata": {{"name": "n"}}, "status": {{"conditions": [{{"type": "Ready", "status": "Unknown", "lastTransitionTime": "{}"}}]}}}})",
        atMinute(minute)))};
    std::vector<Json> events;
    dropLaterOutages(std::array{pod}, nodes, events);
    return !nodes.empty();
  };
  EXPECT_FALSE(keepsOutageAt(12, indexedPod("a", 0, 0, 10)));
  EXPECT_TRUE(keepsOutageAt(8, indexedPod("a", 0, 0, 10)));
  EXPECT_TRUE(keepsOutageAt(12, indexedPod("a", 0, 0)));
}

TEST(PodLogs, TwoReadingsJoinWithoutARepeat) {
  EXPECT_EQ(joinedLogs("2026-03-14T03:00:01.5Z a\n2026-03-14T03:00:02Z b\n",
                       "2026-03-14T03:00:02.000000000Z b\n2026-03-14T03:00:03Z c\n"),
            "2026-03-14T03:00:01.5Z a\n2026-03-14T03:00:02Z b\n2026-03-14T03:00:03Z c\n");
}

TEST(Sidecars, OneThatCrashesInALoopIsNotTheRunsFailure) {
  const std::string pod = R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "w"},
"spec": {"nodeName": "n", "containers": [{"name": "shipper"}, {"name": "main", "resources": {"limits": {"nvidia.com/gpu": 1}}}]},
"status": {"phase": "Running", "containerStatuses": [{"name": "main", "ready": true, "state": {"running": {}}},
{"name": "shipper", "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 1}}}]}})";
  EXPECT_EQ(diagnoseFiles({{"pod.json", pod}}).verdict.cause, Cause::kHealthy);
  EXPECT_THAT(logsOfPod(parseJson(pod)), testing::ElementsAre(testing::Field(&LogName::container, "main")));
  WorkloadObjects objects;
  objects.pods = {{parseJson(pod)}};
  EXPECT_FALSE(workloadHasEnded(objects, Instant()));
}

TEST(AgentsAllocation, DecidesWhetherAnXidIsTheRunsWhereThePodNamesNoDevice) {
  const auto causeWhenItHeld = [](std::string_view uuid) {
    return diagnoseFiles(
               {{"pods.json",
                 R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "w"}, "status": {"phase": "Failed"},
"spec": {"nodeName": "worker", "containers": [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": 1}}}]}})"},
                {"pods/w/main.log", "2026-03-14T03:02:05Z RuntimeError: CUDA error: unspecified launch failure\n"},
                {"nodes/worker/agent/snapshot.json",
                 R"({"schema": "inquest.snapshot/v1", "node": "worker", "nvidia": {"driver": "loaded", "gpus": [
{"uuid": "GPU-a", "pci": "0000:1a:00.0"}, {"uuid": "GPU-b", "pci": "0000:2a:00.0"}]}})"},
                {"nodes/worker/agent/kernel.log",
                 "2026-03-14T03:02:00Z worker kernel: NVRM: Xid (PCI:0000:2a:00): 79, gone\n"},
                {"look.json",
                 fmt::format(R"({{"schema": "inquest.look/v1", "time": "2026-03-14T03:03:00Z", "run": {{"id": "w"}},
"held_devices": [{{"pod": "w", "node": "worker", "device_ids": ["{}::3"]}}]}})",
                             uuid)}})
        .verdict.cause;
  };
  EXPECT_EQ(causeWhenItHeld("GPU-b"), Cause::kGpuLost);
  EXPECT_EQ(causeWhenItHeld("GPU-a"), Cause::kDeviceError);
}

/// Each pair is an exporter, and its samples a minute apart.
Cause causeOfSeries(std::string_view metric, std::initializer_list<std::pair<int, std::vector<int>>> exporters) {
  JsonArray result;
  for (const auto& [exporter, values] : exporters) {
    JsonArray samples;
    for (const int value : values)
      samples.emplace_back(JsonArray{1'773'457'200 + exporter + 60 * std::ssize(samples), std::to_string(value)});
    result.emplace_back(JsonObject{
        {"metric", JsonObject{{"__name__", metric}, {"UUID", "GPU-1"}, {"instance", std::to_string(exporter)}}},
        {"values", samples}});
  }
  return diagnoseFiles({{"prometheus.json",
                         formatJson(JsonObject{{"data", JsonObject{{"resultType", "matrix"}, {"result", result}}}})}})
      .verdict.cause;
}

TEST(DcgmSeries, OnlyAChangeWithinOneExporterIsAnEvent) {
  EXPECT_EQ(causeOfSeries("DCGM_FI_DEV_XID_ERRORS", {{1, {0, 0, 79}}}), Cause::kGpuLost);
  EXPECT_EQ(causeOfSeries("DCGM_FI_DEV_XID_ERRORS", {{1, {0, 0, 0}}, {2, {79, 79, 79}}}), Cause::kHealthy);
  EXPECT_EQ(causeOfSeries("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", {{1, {2, 2, 3}}}), Cause::kGpuMemory);
  EXPECT_EQ(causeOfSeries("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", {{1, {2, 2, 0}}}), Cause::kHealthy);
}

}  // namespace
}  // namespace inquest
