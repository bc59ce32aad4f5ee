// The limits on what is collected from a node or a job's folder. docs/security.md lists them.
#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "node/container_logs.h"
#include "os/small_files.h"
#include "readers/attempts/attempt_lines.h"
#include "readers/excerpt.h"
#include "slurm/output_files.h"
#include "store/store_error.h"

namespace inquest {
namespace {

class CollectingLimits : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  void write(const std::string& name, std::string_view text) const {
    const std::filesystem::path path = folder + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    orThrow(replaceFile(path, text));
  }

  const std::string folder = fmt::format("{}inquest-collecting-{}", testing::TempDir(), getpid());
};

TEST_F(CollectingLimits, TheAgentKeepsTheEndsOfAPodsLog) {
  const auto lineOf = [](std::string_view text) { return fmt::format("2026-03-14T03:00:00Z stdout F {}\n", text); };
  const std::string filler = lineOf(std::string(1000, '.'));
  std::string log = lineOf("first");
  while (log.size() < size_t{20} << 20U) log += filler;
  write("main/0.log", log + lineOf("last"));
  const std::string kept = ContainerLogs(folder).finish().at(0).text;
  EXPECT_THAT(kept.size(), testing::AllOf(testing::Gt(size_t{15} << 20U), testing::Le((size_t{16} << 20U) + 100)));
  EXPECT_TRUE(kept.starts_with("2026-03-14T03:00:00Z first\n") && kept.ends_with(" last\n"));
}

TEST_F(CollectingLimits, TheSearchForAJobsOutputStopsAtItsDepth) {
  const JobAttempt job{.id = "77", .rawId = "77", .start = Instant(), .workDir = folder};
  write("1/2/3/4/5/6/7/job-77.log", "x");
  EXPECT_THAT(findOutput(job).paths, testing::IsEmpty());
  write("1/2/3/4/5/6/job-77.log", "x");
  EXPECT_THAT(findOutput(job).paths, testing::SizeIs(1));
}

TEST_F(CollectingLimits, TheSearchForAJobsOutputStopsAfterSoManyEntries) {
  const JobAttempt job{.id = "77", .rawId = "77", .start = Instant(), .workDir = folder};
  write("deeper/still/job-77.log", "x");
  write("0", "");
  EXPECT_THAT(findOutput(job).paths, testing::SizeIs(1));
  for (int number = 1; number < 50'000; ++number)
    std::filesystem::create_hard_link(folder + "/0", fmt::format("{}/{}", folder, number));
  EXPECT_THAT(findOutput(job).paths, testing::IsEmpty());
}

TEST_F(CollectingLimits, OfALogInWhichEverythingMattersOnlyTheEndIsKeptPastTheLimit) {
  const std::string block = std::string((size_t{1} << 20U) - 1, '.') + "\n";
  Excerpt excerpt;
  for (int number = 0; number < 100; ++number) excerpt.offer(block, /*matters=*/true);
  excerpt.offer("last\n", /*matters=*/true);
  const std::string kept = excerpt.finish();
  EXPECT_THAT(kept.size() >> 20U, testing::AllOf(testing::Ge(64), testing::Le(70)));
  EXPECT_TRUE(excerpt.wasCut() && kept.ends_with("\nlast\n"));
}

TEST_F(CollectingLimits, AttemptsInAFile) {
  const std::string line = R"({"run": "a", "nodes": ["n"], "outcome": "failed", )"
                           R"("start": "2026-03-14T03:00:00Z", "end": "2026-03-14T04:00:00Z"})";
  MemoryStream two(line + "\n" + line);
  EXPECT_TRUE(readAttemptLines(two, 2));
  MemoryStream three(line + "\n" + line + "\n" + line);
  EXPECT_EQ(readAttemptLines(three, 2).error().message, "it has more than 2 attempts");
}

TEST_F(CollectingLimits, AHugeBatchScriptIsNotSearched) {
  const JobAttempt job{.id = "77", .rawId = "77", .start = Instant(), .workDir = folder, .submitLine = "sbatch job.sh"};
  std::string script = "#!/bin/sh\n#SBATCH --output=named.txt\n";
  write("named.txt", "x");
  for (const size_t surplus : {0U, 1U}) {
    script.resize((size_t{4} << 20U) + surplus, '#');
    write("job.sh", script);
    EXPECT_EQ(findOutput(job).paths.size(), 1 - surplus);
  }
}

}  // namespace
}  // namespace inquest
