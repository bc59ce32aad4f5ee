// What every back end must do. Alone this runs on the embedded ones; tests/stores runs it again with the settings of
// the others.
#include <filesystem>
#include <thread>

#include <gmock/gmock.h>

#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "server/site.h"
#include "store/lease.h"

namespace inquest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class StoreContract : public testing::Test {
 protected:
  static LoadedSettings freshSettings() {
    LoadedSettings fresh = loadSettings({}, [](const std::string&) { return std::vector<std::string>(); }).value();
    const std::string name = std::to_string(currentTime().time_since_epoch().count());
    fresh.settings.stateDir = testing::TempDir() + "inquest-contract-" + name;
    fresh.settings.store.schema = "contract_" + name;
    fresh.settings.store.s3.prefix = name + "/";
    orThrow(makeOwnFolder(serverFolder(fresh.settings.stateDir)));
    return fresh;
  }
  void TearDown() override { std::filesystem::remove_all(loaded.settings.stateDir); }

  RunRecord addRun(const std::string& id, const std::string& space = "ml") {
    store.addRun({id, "lab", Scheduler::kKubernetes, space, "Job", "train", {}, start, JsonObject{{"n", id}}}, {});
    return store.run(id).value_or(RunRecord());
  }
  static StoredPod podOf(const std::string& uid, const std::string& run) {
    return {uid, run,
            JsonObject{{"metadata",
                        JsonObject{{"name", uid}, {"namespace", "ml"}, {"creationTimestamp", "2026-03-14T03:00:00Z"}}},
                       {"spec", JsonObject{{"nodeName", "n1"}}}}};
  }
  std::vector<std::string> idsOf(const RunQuery& query) {
    std::vector<std::string> ids;
    for (const RunRecord& run : store.runs(query, 10)) ids.push_back(run.id);
    return ids;
  }
  static std::vector<std::string> namesOfFiles(const std::vector<StoredFile>& files) {
    std::vector<std::string> names(files.size());
    std::ranges::transform(files, names.begin(), &StoredFile::name);
    return names;
  }

  const Instant start = instantAt(Json("2026-03-14T03:00:00Z"), "").value_or(Instant());
  LoadedSettings loaded = freshSettings();
  Site site{loaded, nullptr};
  RecordStore& store = site.store;
};

TEST_F(StoreContract, RunsAreFoundByEveryFilterAndTextStaysText) {
  addRun("a");
  RunRecord failed = addRun("B", "it's 100%");
  addRun("a", "ignored");
  failed.state = RunState::kFailed;
  failed.ended = start + 1h;
  failed.summary =
      JsonObject{{"verdict", JsonObject{{"cause", "gpu_lost"}, {"domain", "hardware"}, {"title", "GPU_lost é"}}}};
  store.settle(failed, {});
  store.nameRun("B", "llm", "Big", "r1");
  store.nameRun("B", {}, {}, {});
  store.addPlace("B", "n1", "GPU-1");
  store.addPlace("B", "n1", "GPU-1");
  EXPECT_THAT(idsOf({.kind = "jobs"}), ElementsAre("B", "a"));
  for (const RunQuery& query : std::vector<RunQuery>{{.space = "it's 100%"},
                                                     {.state = "failed"},
                                                     {.text = "u_LOST é"},
                                                     {.text = "%"},
                                                     {.project = "llm"},
                                                     {.cause = "hardware"},
                                                     {.cause = "gpu_lost", .node = "n1"},
                                                     {.device = "GPU-1"},
                                                     {.recipe = "r1"},
                                                     {.leastNumber = failed.number}})
    EXPECT_THAT(idsOf(query), ElementsAre("B"));
  EXPECT_THAT(idsOf({.since = start + 2h}), ElementsAre("a"));
  for (const RunQuery& query : std::vector<RunQuery>{
           {.until = start - 1s}, {.text = "g_u"}, {.text = std::string("\xff\0", 2)}, {.user = "?1"}})
    EXPECT_THAT(idsOf(query), IsEmpty());
  EXPECT_EQ(store.countPlaces("B"), std::pair(int64_t{1}, int64_t{1}));
  EXPECT_EQ(store.countRunsByState()["failed"], 1);
}

TEST_F(StoreContract, ARunThatIsStirredWhileItIsJudgedStaysDue) {
  addRun("calm");
  const RunRecord read = addRun("troubled");
  store.stir("calm", start, /*isTrouble=*/false);
  store.stir("troubled", start + 1s, /*isTrouble=*/true);
  store.stir("troubled", start + 1h, /*isTrouble=*/false);
  store.settle(read, {});
  EXPECT_THAT(store.dueRuns(start + 1s, 5), ElementsAre("troubled", "calm"));
  EXPECT_EQ(store.ask("calm", start), 1);
  EXPECT_THAT(store.dueRuns(start + 1s, 5), ElementsAre("calm", "troubled"));
  EXPECT_EQ(store.earliestDue(), start);
  for (const char* id : {"calm", "troubled"}) store.settle(store.run(id).value_or(read), {});
  EXPECT_THAT(store.dueRuns(start + 9h, 5), IsEmpty());
  EXPECT_EQ(store.run("calm").value_or(read).answeredAsks, 1);
  for (int twice = 0; twice < 2; ++twice) store.stirNode("n1");
  EXPECT_THAT(store.takeStirredNodes(), ElementsAre("n1"));
  EXPECT_THAT(store.takeStirredNodes(), IsEmpty());
}

TEST_F(StoreContract, PodsTheirLogsAndTheirSuccessors) {
  const RunRecord first = addRun("first");
  addRun("second");
  store.putPod(podOf("p1", "first"), {}, "program");
  store.putPod(podOf("p1", "first"), start + 1h, "program");
  for (const char* uid : {"p2", "p3"}) store.putPod(podOf(uid, "second"), {}, "program");
  EXPECT_EQ(store.earlierPods(podOf("p2", "second"), "program", start + 2h).size(), 1);
  EXPECT_THAT(store.runsOnNode("n1", start + 2h), ElementsAre("second"));
  EXPECT_EQ(store.presentPods("ml").size() + store.presentPods("other").size(), 3);
  EXPECT_EQ(store.countPodsOf("first", start), 1);
  store.noteWork("first", "work");
  EXPECT_EQ(store.nextRunOfSameWork(first, start), "second");
  for (int twice = 0; twice < 2; ++twice) store.wantLogs(podOf("p3", "second"), start + twice * 1h);
  for (const char* uid : {"p3", "p2", ""}) EXPECT_EQ(store.takeWantedLogs(start).value_or(StoredPod()).uid, uid);
  store.markLogsSaved("p3");
  store.wantTakenLogsAgain();
  for (const char* uid : {"p2", ""}) EXPECT_EQ(store.takeWantedLogs(start).value_or(StoredPod()).uid, uid);
  site.removeRun("second");
  EXPECT_EQ(store.countPresentPods(), 1);
}

TEST_F(StoreContract, OnlyTheAskedPartOfANodesHistoryIsRead) {
  for (const auto& [uid, variant, minute] :
       std::initializer_list<std::tuple<const char*, const char*, int>>{{"old", "a", 0},
                                                                        {"old", "b", 1},
                                                                        {"old", "c", 1},
                                                                        {"old", "d", 2},
                                                                        {"old", "e", 3},
                                                                        {"new", "f", 4},
                                                                        {"new", "g", 4},
                                                                        {"new", "h", 5}})
    store.putObject({"Node", "node/n1", uid, variant, start + minute * 1min, JsonObject()});
  store.putObject({"Node", "node/n2", "other", "x", start, JsonObject()});
  store.putObject({"Look", "node/n1", "n1", "y", start, JsonObject()});
  const auto variantsOf = [](const std::vector<StoredObject>& objects) {
    std::string variants;
    for (const StoredObject& object : objects) variants += object.variant;
    return variants;
  };
  EXPECT_EQ(variantsOf(store.latestObjects("Node", "node/n1", 2)), "gh");
  EXPECT_EQ(variantsOf(store.latestObjects("Node", "node/n1", 2, start + 2min)), "cd");
  EXPECT_EQ(variantsOf(store.revisionsBetween("Node", "node/n1", start + 1min, start + 2min)), "cdf");
  EXPECT_EQ(variantsOf(store.revisionsBetween("Node", "node/n1", start - 1min, start - 1min)), "af");
  EXPECT_EQ(variantsOf(store.revisionsBetween("Node", "node/n1", Instant::max(), Instant::max())), "eh");
}

TEST_F(StoreContract, ObjectsKeepTheirOrderAndOnlyWhatNoRunNeedsIsPruned) {
  for (const char* variant : {"9", "10"})
    store.putObject({"Node", "node/n1", "u1", variant, start, Json(JsonArray{variant})});
  store.putObject({"Node", "node/n1", "u1", "9", start + 1h, JsonArray{"9"}});
  store.putObject({"Node", "node/n2", "u2", "1", start, JsonObject()});
  store.putObject({"Node", "node/n2", "u2", "deleted", start + 1s, {}});
  EXPECT_EQ(store.objects("Node", "node/n1").back().variant, "10");
  ASSERT_EQ(store.standingObjects("Node").size(), 1);
  EXPECT_EQ(store.standingObjects("Node").front().variant, "10");
  addRun("run");
  store.putPod(podOf("known", "run"), {}, "program");
  for (const char* pod : {"known", "unknown"}) store.putObject({"Event", pod, "e", {}, start, JsonObject()});
  store.pruneObjects(start + 48h, 24h, 24h);
  EXPECT_EQ(store.objects("Event", "known").size(), 1);
  EXPECT_EQ(store.objects("Event", "unknown").size() + store.objects("Node", "node/n2").size(), 0);
}

TEST_F(StoreContract, TransactionsAreWholeAndTakeTurns) {
  const auto failing = [&] {
    store.setCursor("count", "lost");
    throw StoreError("no");
  };
  EXPECT_THROW(store.transact(failing), StoreError);
  {
    std::vector<std::jthread> threads(12);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] { store.transact([&] { store.setCursor("count", store.cursor("count") + "x"); }); });
  }
  EXPECT_EQ(store.cursor("count"), std::string(12, 'x'));
  EXPECT_GT(site.stores.database->bytes(), 0);
}

TEST_F(StoreContract, OnlyTheLeaderOfTheTermChangesAnything) {
  EXPECT_NO_THROW(site.checkLead());
  // An embedded store has one server.
  if (!site.stores.database->isShared()) return;
  Lease one(loaded.settings.store, "one");
  Lease other(loaded.settings.store, "other");
  const int64_t term = one.take().value_or(0);
  Site leading(loaded, nullptr, term);
  leading.store.setCursor("by", "one");
  EXPECT_EQ(other.take(), std::nullopt);
  one.giveUp(term);
  EXPECT_THROW(leading.checkLead(), StoreError);
  EXPECT_EQ(other.take(), term + 1);
  EXPECT_FALSE(one.renew(term));
  EXPECT_THROW(leading.store.setCursor("by", "a stale leader"), StoreError);
  EXPECT_THROW(leading.incidents.note({.time = start, .action = "drain"}), StoreError);
  EXPECT_EQ(store.cursor("by"), "one");
}

TEST_F(StoreContract, IncidentsAndTheJournal) {
  IncidentStore& incidents = site.incidents;
  for (const bool isNew : {true, false})
    EXPECT_EQ(incidents.open({.id = "f", .kind = IncidentKind::kFault, .opened = start, .node = "n1"}), isNew);
  incidents.open({.id = "r", .opened = start, .run = "run"});
  EXPECT_THAT(incidents.due(start, /*ofCapacity=*/true, 5), ElementsAre("f"));
  EXPECT_THAT(incidents.due(start, /*ofCapacity=*/false, 5), ElementsAre("r"));
  EXPECT_EQ(incidents.list({.node = "n1", .kind = IncidentKind::kFault}, 5).size(), 1);
  for (const char* id : {"f", "r"}) incidents.note({.time = start, .action = "drain", .incident = id});
  incidents.change("f", [](Incident& incident) { incident.due.reset(); });
  incidents.prune(start + 1s);
  EXPECT_EQ(incidents.countByState()["open"], 1);
  EXPECT_EQ(incidents.journal({}, {}, INT64_MAX, 5).size(), 1);
  EXPECT_THAT(incidents.journal("f", {}, INT64_MAX, 5), IsEmpty());
}

TEST_F(StoreContract, AttemptsArePagedWithoutLossAndOutlastTheirRuns) {
  constexpr int kMany = 2100;
  store.transact([&] {
    for (int number = 0; number < kMany; ++number)
      site.attempts.put({.run = "run", .number = number, .nodes = {"n1"}, .start = start, .end = start + 1h});
  });
  const PastAttempt failure{.run = "run",
                            .recipe = "r",
                            .nodes = {"n1"},
                            .start = start,
                            .end = start + 2h,
                            .outcome = Ending::kFailed,
                            .cause = Cause::kGpuLost};
  site.attempts.put(failure);
  site.removeRun("run");
  EXPECT_EQ(site.attempts.since(start, 5000).size(), kMany);
  EXPECT_EQ(site.attempts.failuresAkinTo({.nodes = {"n1"}, .end = start + 3h}, 2h).size(), 1);
  EXPECT_EQ(site.attempts.countFailures(start)["gpu_lost"], 1);
  site.attempts.prune(start + 2h);
  EXPECT_EQ(site.attempts.ofRun("run").size(), 1);
}

TEST_F(StoreContract, BlobsKeepTheirBytesUnderOddKeys) {
  BlobStore& blobs = *site.stores.blobs;
  const std::string bytes("\0\xff\r\n", 4);
  const RunFiles files = site.filesOf("a b/é");
  blobs.put(files.bundle(2), "first");
  blobs.put(files.bundle(2), bytes);
  blobs.put(files.log("empty"), "");
  blobs.put(site.filesOf("a b/é2").bundle(3), "another run's");
  EXPECT_EQ(blobs.get(files.bundle(2)), bytes);
  EXPECT_EQ(blobs.get(files.log("empty")), "");
  EXPECT_EQ(blobs.get(files.report()), std::nullopt);
  const StoredFile latest = files.latestBundle().value_or(StoredFile());
  EXPECT_EQ(latest.name, files.bundle(2));
  EXPECT_LT(std::chrono::abs(currentTime() - latest.modified), 1min);
  EXPECT_EQ(files.trim(1000), 4);
  blobs.remove(files.report());
  files.remove();
  EXPECT_EQ(blobs.list("runs/").size(), 1);
}

TEST_F(StoreContract, MoreBlobsThanOnePageAreListed) {
  constexpr size_t kMany = 1003;
  for (size_t number = 0; number < kMany; ++number) site.stores.blobs->put("reports/" + std::to_string(number), "x");
  EXPECT_EQ(sizeOfAll(site.stores.blobs->list("reports/")), kMany);
}

TEST_F(StoreContract, APartsFileReadsTheSameHoweverItsPiecesWereMoved) {
  PartStore& parts = *site.stores.parts;
  std::string whole;
  for (size_t round = 1; round <= 40; ++round) {
    const std::string piece(1 + round * 37 % 101, static_cast<char>(round * 61));
    EXPECT_EQ(parts.append("part-1", {"series.data", whole.size(), start + round * 1s}, piece),
              whole.size() + piece.size());
    whole += piece;
    if (round % 3 != 0) parts.settle(1h, {});
    if (round % 5 == 0) parts.trimCache(0, Instant::max());
    if (round % 2 == 0) {
      ASSERT_EQ(readRegularFile(parts.folderOf("part-1") + "/series.data").value_or(""), whole);
    }
  }
  EXPECT_EQ(modificationTime(parts.folderOf("part-1") + "/series.data"), start + 40s);
  EXPECT_EQ(parts.stagedBytes(), 0);
  EXPECT_LE(site.stores.blobs->list("parts/").size(), 6);
  parts.append("part-1", {"events.jsonl", 0, start}, "{}");
  parts.removeFile("part-1", "series.data");
  EXPECT_THAT(namesOfFiles(parts.files("part-1")), ElementsAre("events.jsonl"));
  EXPECT_THAT(namesIn(parts.folderOf("part-1")), ElementsAre("events.jsonl"));
  parts.remove("part-1");
  EXPECT_EQ(parts.files("part-1").size() + site.stores.blobs->list("parts/").size(), 0);
}

}  // namespace
}  // namespace inquest
