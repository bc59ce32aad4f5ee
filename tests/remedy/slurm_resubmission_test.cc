#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "remedy/slurm/resubmission.h"

namespace inquest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

constexpr std::string_view kWrapStart = "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n";

Result<Submission> submitted(std::string_view line, std::string script = {}, SbatchOptions known = {}) {
  return parseSubmitLine(line, {std::move(script), std::move(known),
                                [](const std::string& word) { return word.ends_with(".sh") || word == "/dev/stdin"; }});
}

std::string doubtAbout(std::string_view line, const std::string& script = {}) {
  const auto checked = submitted(line, script).and_then(checkArguments);
  return checked ? "" : checked.error().message;
}

Result<Resubmission> submittedAgain(std::string_view line, const std::string& script, const Adaptation& adaptation,
                                    const std::string& id = "7") {
  return submitted(line, script).and_then([&](const Submission& submission) {
    return resubmissionOf(submission, {id, "my job", "/work", 2}, adaptation, {"slurm/7", "slurm/7", 1},
                          {id, 1000, 1, true});
  });
}

TEST(SubmitLine, ReadsEachSpellingOfAnOption) {
  const auto read = submitted("/usr/bin/sbatch -N2 -p gpu -HQ --out x.log --exclusive --container-image=a t.sh -n 3");
  ASSERT_TRUE(read) << read.error().message;
  EXPECT_EQ(read->options, (SbatchOptions{{"nodes", "2"},
                                          {"partition", "gpu"},
                                          {"hold"},
                                          {"quiet"},
                                          {"output", "x.log"},
                                          {"exclusive"},
                                          {"container-image", "a"}}));
  EXPECT_EQ(read->scriptPath, "t.sh");
  EXPECT_THAT(read->arguments, ElementsAre("-n", "3"));
}

TEST(SubmitLine, KnowsTheOptionsOfSlurm26) {
  EXPECT_EQ(doubtAbout("sbatch --spread-segments --consolidate-segments --resv-ports --resources a:1 "
                       "--container-type oci --mem-update 10@5 --requeue=expedite t.sh"),
            "");
}

TEST(SubmitLine, TakesAValueWithBlanksOnlyWhereItIsKnown) {
  const std::string line = "sbatch --wrap python t.py -N  3\necho -J my job -N 2";
  const auto read = submitted(line, std::string(kWrapStart) + "python t.py -N  3\necho\n", {{"job-name", "my job"}});
  ASSERT_TRUE(read) << read.error().message;
  EXPECT_EQ(read->options, (SbatchOptions{{"job-name", "my job"}, {"nodes", "2"}}));
  EXPECT_THAT(doubtAbout("sbatch -J my job t.sh"), HasSubstr("'job' is no script"));
}

TEST(SubmitLine, RefusesWhatCouldHaveBeenTypedInTwoWays) {
  EXPECT_EQ(doubtAbout("sbatch -N 2 --wrap python t.py --lr 3 --epochs=2"), "");
  EXPECT_THAT(doubtAbout("sbatch --wrap python t.py -N 2"), HasSubstr("where the command of --wrap ends"));
  EXPECT_THAT(doubtAbout("sbatch --wrap python t.py --comment a b"), HasSubstr("--wrap ends"));
  EXPECT_EQ(doubtAbout("sbatch t.sh a --lr 3 x=1"), "");
  EXPECT_THAT(doubtAbout("sbatch t.sh --name a b"), HasSubstr("argument 3"));
  EXPECT_EQ(doubtAbout("sbatch t.sh a b", "#!/bin/sh\nrun $1 ${2}"), "");
  EXPECT_THAT(doubtAbout("sbatch t.sh --json {\"a\": 1}"), HasSubstr("argument 2"));
  EXPECT_THAT(doubtAbout("sbatch --site-flag t.sh"), HasSubstr("--site-flag"));
  EXPECT_THAT(doubtAbout("sbatch -N1 : -N2 t.sh"), HasSubstr("heterogeneous"));
  EXPECT_THAT(doubtAbout("sbatch -p"), HasSubstr("--partition has no value"));
  EXPECT_THAT(doubtAbout("srun python t.py"), HasSubstr("sbatch did not submit it"));
}

TEST(Resubmission, DropsWhatWouldKeepItFromRunningWhereverItStands) {
  const std::string script =
      "#!/bin/bash\n#SBATCH --mem-per-cpu=1G -o 'a b.log' # why\n#SBATCH -w gpu[01-02]\n#SBATCH -x gpu09\n"
      "train --batch 32\n#SBATCH --wait\n";
  const auto again = submittedAgain("sbatch -W -d afterok:5 --begin=now+60 --comment=mine -p gpu t.sh --lr 3", script,
                                    {{{{"--batch"}, "16"}}, {"gpu02"}, int64_t{3} << 30});
  ASSERT_TRUE(again) << again.error().message;
  EXPECT_EQ(again->script, "#!/bin/bash\n#SBATCH \"--output=a b.log\"\n#\n#\ntrain --batch 16\n#SBATCH --wait\n");
  EXPECT_THAT(again->arguments, ElementsAre("--parsable", "--hold", "--partition=gpu", "--exclude=gpu02,gpu09",
                                            "--nodes=2", "--mem=3072M", "--job-name=my job", "--chdir=/work",
                                            testing::StartsWith("--comment=inquest-lineage:1:"),
                                            "--comment=mine;inquest-retry:1:7:1000:1:held", "/dev/stdin", "--lr", "3"));
  std::vector<std::string> changed;
  std::ranges::transform(again->changes, std::back_inserter(changed), &Change::what);
  EXPECT_THAT(changed, ElementsAre("--batch", "--nodelist", "--exclude", "--mem", "--dependency", "--begin"));
}

TEST(Resubmission, KeepsASingletonAndANodeListThatAvoidsTheFault) {
  const auto again = submittedAgain("sbatch -d singleton -w gpu01 t.sh", "#!/bin/sh\n", {{}, {"gpu02"}});
  ASSERT_TRUE(again);
  EXPECT_THAT(again->arguments, IsSupersetOf({"--dependency=singleton", "--nodelist=gpu01"}));
}

TEST(Resubmission, TakesOneTaskOfAnArrayUnlessTheScriptCountsThem) {
  const auto again = submittedAgain("sbatch -a 0-9%2 t.sh", "#!/bin/sh\n", {}, "7_3");
  ASSERT_TRUE(again);
  EXPECT_THAT(again->arguments, testing::AllOf(Contains("--array=3"), Not(Contains("--array=0-9%2"))));
  EXPECT_FALSE(submittedAgain("sbatch -a 0-9 t.sh", "#!/bin/sh\nshard $SLURM_ARRAY_TASK_COUNT", {}, "7_3"));
}

TEST(Resubmission, ChangesTheGpusOnlyOfOneTask) {
  const auto withOneGpu = [](std::string_view line) {
    return submitted(line, "#!/bin/sh\n").and_then([](const Submission& submission) {
      return resubmissionOf(submission, {"7"}, {.gpus = 1}, {}, {});
    });
  };
  EXPECT_THAT(withOneGpu("sbatch --gres=gpu:h100:4,nic:2 t.sh").value().arguments, Contains("--gres=gpu:h100:1,nic:2"));
  EXPECT_THAT(withOneGpu("sbatch -G 8 t.sh").value().arguments, Contains("--gpus=1"));
  EXPECT_FALSE(withOneGpu("sbatch -G 8 -n 8 t.sh"));
  EXPECT_FALSE(withOneGpu("sbatch t.sh"));
}

TEST(Resubmission, CanItselfBeReadFromItsSubmitLineAlone) {
  const Adaptation smaller{{{{"", "BATCH"}, "16"}}};
  const auto again = submittedAgain("sbatch --export=NONE,BATCH=32,A=b --wrap train -n 2",
                                    std::string(kWrapStart) + "train -n 2\n", smaller);
  ASSERT_TRUE(again) << again.error().message;
  std::string line = "sbatch";
  for (const std::string& word : again->arguments) line += " " + word;
  const auto read = submitted(line, "", {{"job-name", "my job"}});
  ASSERT_TRUE(read) << read.error().message;
  EXPECT_EQ(wrappedCommandOf(read->script), "train -n 2");
  EXPECT_EQ(programOf(*read, {}).variables, (Fields{{"A", "b"}, {"BATCH", "16"}}));
  EXPECT_EQ(lineageIn(line).value_or(Lineage()).previous, "slurm/7");
  EXPECT_TRUE(markIn(line).value_or(RetryMark()).followsSameAttempt({"7", 1000}));
  EXPECT_FALSE(submittedAgain("sbatch t.sh", "#!/bin/sh\n", {{{{"", "TO"}, "a,b"}}}));
}

TEST(RetryMark, ReplacesAnOlderOneAndIgnoresWhatIsMalformed) {
  EXPECT_EQ(commentWith("mine;inquest-retry:1:7:1:1:held", {"8", 2, 2}), "mine;inquest-retry:1:8:2:2");
  for (const std::string_view text : {"", "inquest-retry:1:", "inquest-retry:1:--all:1:1", "inquest-retry:2:7:1:1"})
    EXPECT_FALSE(markIn(text)) << text;
  EXPECT_FALSE(lineageIn("sbatch --comment=inquest-lineage:1:%%% t.sh"));
}

}  // namespace
}  // namespace inquest
