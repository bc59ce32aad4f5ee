// The limits on what is kept on disk. docs/security.md lists them.
#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "server/pod_recorder.h"
#include "server/remedies/incident_routes.h"
#include "server/saved_logs.h"
#include "store/job_spool.h"
#include "store/outbox.h"
#include "store/recording/part_files.h"
#include "store/recording/part_writer.h"

namespace inquest {
namespace {

class StoredLimits : public testing::Test {
 protected:
  static constexpr size_t kMegabyte = size_t{1} << 20U;

  static LoadedSettings inFreshFolder() {
    LoadedSettings fresh;
    fresh.settings.stateDir = fmt::format("{}inquest-limits-{}", testing::TempDir(), getpid());
    orThrow(makeOwnFolder(serverFolder(fresh.settings.stateDir)));
    return fresh;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  PartWriter newPart() const { return orThrow(PartWriter::create(folder + "/runs/r", {}, now)); }
  void addPods(int first, int last) {
    const JsonObject pod{{"metadata", JsonObject{{"creationTimestamp", formatRfc3339(now)}}}};
    site.store.transact([&] {
      for (int number = first; number <= last; ++number)
        site.store.putPod({std::to_string(number), "run", pod}, std::nullopt, "program");
    });
  }

  const Instant now = currentTime();
  LoadedSettings loaded = inFreshFolder();
  const std::string folder = loaded.settings.stateDir;
  Site site{loaded, nullptr};
};

TEST_F(StoredLimits, AFloodOfOneKindOfEventLeavesRoomForTheOthers) {
  PartWriter part = newPart();
  for (int count = 0; count < 300; ++count) part.addEvent("checkpoint", now, {{"path", std::string(10'000, 'x')}});
  part.finish(now, {});
  const std::string events = orThrow(readRegularFile(part.folder() + "/events.jsonl"));
  EXPECT_THAT(events.size(), testing::AllOf(testing::Gt(2 * kMegabyte), testing::Lt(2 * kMegabyte + 11'000)));
  EXPECT_TRUE(contains(events, R"("kind": "end")"));
}

TEST_F(StoredLimits, APartsDumps) {
  PartWriter part = newPart();
  part.addEvidence("first", std::string(64 * kMegabyte, 'x'));
  part.addEvidence("second", "x");
  EXPECT_EQ(fileSize(part.folder() + "/evidence-first"), 64 * kMegabyte);
  EXPECT_EQ(fileSize(part.folder() + "/evidence-second"), 0U);
}

TEST_F(StoredLimits, APartsSeries) {
  PartWriter part = newPart();
  for (int rank = 0; rank < 4100; ++rank) part.addValue({"loss", Measures::kRun, "n1", {}, rank}, now, 1);
  part.finish(now, {});
  EXPECT_EQ(std::ranges::count(orThrow(readRegularFile(part.folder() + "/series.names")), '\n'), 4096);
}

TEST_F(StoredLimits, TheSpoolKeepsTheEndsOfAJobsOutput) {
  const std::string path = folder + "/job.out";
  orThrow(replaceFile(path, "first\n"));
  std::filesystem::resize_file(path, 100 * kMegabyte - 5);
  orThrow(appendToFile(path, "last\n"));
  const JobSpool spool(folder, geteuid());
  orThrow(spool.addOutput({"lab", "7", "n1", now}, path));
  const std::string share = spool.sharesOf("lab", "7", now, now + std::chrono::hours(1)).at("n1");
  const std::string copy = orThrow(readRegularFile(share + "output/job.out", 65 * kMegabyte));
  EXPECT_TRUE(copy.starts_with("first\n") && copy.ends_with("last\n"));
  EXPECT_EQ(copy.find(fmt::format("\n[inquest left out {} bytes]\n", 36 * kMegabyte)), 8 * kMegabyte);
}

TEST_F(StoredLimits, AFullOutboxDropsLogsBeforeReports) {
  const Outbox outbox(NodeStore(loaded.settings, "n1"));
  const std::string items = folder + "/nodes/n1/server-outbox/";
  for (const char* target : {"reports/old", "logs/large"}) orThrow(outbox.add(target, "x"));
  std::filesystem::resize_file(items + namesIn(items).back(), 255 * kMegabyte);
  orThrow(outbox.add("reports/fits", "x"));
  EXPECT_EQ(namesIn(items).size(), 3U);
  orThrow(outbox.add("reports/overflows", std::string(kMegabyte, 'x')));
  EXPECT_THAT(namesIn(items), testing::AllOf(testing::SizeIs(3), testing::Each(testing::EndsWith(".report"))));
}

TEST_F(StoredLimits, ANodesJournalDropsItsOlderHalf) {
  const NodeStore store(loaded.settings, "n1");
  for (int number = 1; number <= 12; ++number)
    orThrow(store.note({.time = now, .detail = std::string(300'000, 'x'), .revision = number}));
  EXPECT_LE(folderSize(store.pathOf("")), 2 * kMegabyte);
  EXPECT_EQ(store.journal().back().revision, 12);
}

TEST_F(StoredLimits, AStateFile) {
  const std::string path = folder + "/memory.json";
  orThrow(replaceFile(path, ""));
  std::filesystem::resize_file(path, 64 * kMegabyte + 1);
  EXPECT_THAT(readTrustedFile(path).error().message, testing::EndsWith("larger than the limit of 64 MB"));
  EXPECT_THAT(readRegularFile(path, 65536).error().message, testing::EndsWith("larger than the limit of 64 kB"));
}

TEST_F(StoredLimits, ARunKeepsItsFirstRevisionAndTheLatest) {
  const RunFiles files = site.filesOf("run");
  for (int revision = 1; revision <= 12; ++revision) site.stores.blobs->put(files.bundle(revision), "x");
  EXPECT_EQ(files.trim(kMegabyte), 10U);
  EXPECT_TRUE(site.stores.blobs->get(files.bundle(1)) && site.stores.blobs->get(files.bundle(12)));
}

TEST_F(StoredLimits, ARunsPodsAndTheShareOfEachLog) {
  EXPECT_EQ(logShareOf(site, "run"), 16 * kMegabyte);
  addPods(1, 100);
  EXPECT_EQ(logShareOf(site, "run"), 256 * kMegabyte / 3 / 100);
  addPods(101, 20'001);
  EXPECT_EQ(logShareOf(site, "run"), 16U << 10U);
  EXPECT_EQ(site.store.podsOf("run").size(), 20'000U);
}

TEST_F(StoredLimits, AnIncidentComesWithItsLatestEntries) {
  site.store.transact([&] {
    site.incidents.open({.id = "long", .opened = now});
    for (int number = 1; number <= 1001; ++number)
      site.incidents.note({.time = now, .revision = number, .incident = "long"});
  });
  Access access(site, {});
  const std::vector<std::string> path = {"incidents", "long"};
  const Json answer = parseJson(answerIncidentPath(site, access, {.seesAll = true}, path, {}).body);
  ASSERT_EQ(itemsAt(answer, "journal").size(), 1000U);
  EXPECT_EQ(integerAt(itemsAt(answer, "journal").back(), "revision"), 1001);
}

TEST_F(StoredLimits, ALogIsRedactedBeforeItIsSaved) {
  SavedLogs logs(site, "run");
  const LogName name{.uid = "u", .container = "main"};
  logs.keep(name, {"HF_TOKEN=Zx81kQ0p\n", true});
  logs.keepAgentsCopy(name, "HF_TOKEN=Zx81kQ0p\n");
  for (const char* ending : {".whole", ".node"})
    EXPECT_EQ(site.stores.blobs->get(site.filesOf("run").log(name.key() + ending)), "HF_TOKEN=[redacted]\n");
}

TEST(StoredPods, KeepOnlyRuntimeVariablesAndNoneOfTheirSecrets) {
  Json container = parseJson(R"({"args": ["--api-key=Zx81kQ0p"], "env": [{"name": "DATA", "value": "/d"},
      {"name": "NCCL_DEBUG", "value": "INFO"}, {"name": "TORCH_HUB_TOKEN", "value": "Zx81kQ0p"}]})");
  dropSecrets(container);
  EXPECT_EQ(container, parseJson(R"({"args": ["--api-key=[redacted]"], "env": [
      {"name": "NCCL_DEBUG", "value": "INFO"}, {"name": "TORCH_HUB_TOKEN", "value": "[redacted]"}]})"));
}

}  // namespace
}  // namespace inquest
