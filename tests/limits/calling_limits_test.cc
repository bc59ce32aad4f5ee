// The limits on what is asked of other servers. docs/security.md lists them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "investigate/kubernetes/run_logs.h"
#include "polyaxon/polyaxon_client.h"
#include "s3/bucket.h"
#include "support/scripted_server.h"

namespace inquest {
namespace {

class CallingLimits : public testing::Test {
 protected:
  CallingLimits() { settings.polyaxon = {.url = server.url(), .token = "t"}; }

  Sources logsOfTwoPods(LogBudget budget) {
    std::vector<PodRecord> pods;
    for (const char* name : {"a", "b"}) {
      pods.push_back({parseJson(fmt::format(
          R"({{"metadata": {{"name": "{}", "resourceVersion": "1"}}, "spec": {{"containers": [{{"name": "main"}}]}},
               "status": {{"containerStatuses": [{{"name": "main"}}]}}}})",
          name))});
    }
    std::string log;
    for (int line = 0; line < 10'000; ++line) log += fmt::format("2026-03-14T03:00:00Z step {}\n", line);
    server.script({{"/log", log}, {"/log", log}});
    return fetchRunLogs(ApiClient({.server = server.url()}, std::chrono::minutes(1)), pods, {}, budget, nullptr,
                        settings);
  }

  Result<JsonArray> polyaxonLogsIn(int files, int linesOfEach) {
    std::string lines = "0";
    for (int line = 1; line < linesOfEach; ++line) lines += ",0";
    std::vector<ScriptedServer::Answer> answers;
    for (int left = files - 1; left >= 0; --left) {
      answers.push_back(
          {"logs", fmt::format(R"({{"last_file": "{}", "logs": [{}]}})", left > 0 ? std::to_string(left) : "", lines)});
    }
    server.script(std::move(answers));
    return PolyaxonClient(settings).archivedLogs(run);
  }

  ScriptedServer server;
  Settings settings;
  const PolyaxonRun run{{"acme", "llm", "1"}, JsonObject(), "ml"};
};

TEST_F(CallingLimits, ARunsLogsShareOneBudget) {
  const Sources sources = logsOfTwoPods({.bytes = 100'000});
  ASSERT_EQ(sources.texts.size(), 2);
  for (const auto& log : sources.texts) {
    EXPECT_THAT(log.text.size(), testing::AllOf(testing::Gt(45'000), testing::Lt(50'100)));
    EXPECT_TRUE(contains(log.text, "step 0\n") && log.text.ends_with("step 9999\n"));
  }
}

TEST_F(CallingLimits, LogsThatAreNotBegunInTimeAreAGap) {
  settings.kubernetes.timeout = {};
  const Sources sources = logsOfTwoPods({});
  EXPECT_EQ(server.answersLeft(), 2);
  ASSERT_EQ(sources.gaps.size(), 1);
  EXPECT_EQ(sources.gaps[0].why, "reading the logs took too long");
}

TEST_F(CallingLimits, FilesAndLinesOfALogFromPolyaxon) {
  EXPECT_EQ(polyaxonLogsIn(200, 1).value().size(), 200);
  EXPECT_THAT(polyaxonLogsIn(201, 1).error().message, testing::HasSubstr("200 files"));
  EXPECT_THAT(polyaxonLogsIn(3, 1'000'000).error().message, testing::HasSubstr("2 million lines"));
  EXPECT_EQ(server.answersLeft(), 1);
}

TEST_F(CallingLimits, AnUploadToPolyaxon) {
  const std::string bytes((size_t{500} << 20U) + 1, 'x');
  EXPECT_THAT(PolyaxonClient(settings).addArtifact(run, "b.tar.gz", bytes).error().message,
              testing::HasSubstr("500 MiB"));
}

TEST_F(CallingLimits, AListOfObjectsThatGoesInCirclesEnds) {
  std::vector<ScriptedServer::Answer> pages;
  for (const char* next : {"a", "b", "a", "b"}) {
    pages.push_back({"list-type", fmt::format("<IsTruncated>true</IsTruncated><NextContinuationToken>{}"
                                              "</NextContinuationToken></ListBucketResult>",
                                              next)});
  }
  server.script(std::move(pages));
  Bucket bucket({.url = server.url(), .bucket = "b", .accessKey = "a", .secretKey = "s"}, {});
  EXPECT_THAT([&] { bucket.list("runs/"); }, testing::ThrowsMessage<StoreError>(testing::HasSubstr("does not go on")));
  EXPECT_EQ(server.answersLeft(), 1);
}

}  // namespace
}  // namespace inquest
