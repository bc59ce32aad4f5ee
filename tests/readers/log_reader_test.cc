#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "readers/block_reader.h"
#include "readers/segment_builder.h"
#include "readers/text_cleaner.h"
#include "readers/text_decoder.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "support/logs.h"

namespace inquest {
namespace {

std::string cleaned(std::string text) {
  cleanText(text);
  return text;
}

/// Every rank reports every step.
std::string floodOfSteps(int first, int last) {
  std::string text;
  for (int step = first; step <= last; ++step) {
    for (int rank = 0; rank < 64; ++rank) text += fmt::format("[rank{}]: step {} loss 2.5 {:200}\n", rank, step, "");
  }
  return text;
}

}  // namespace

using namespace std::string_literals;

TEST(TextCleaner, RemovesWhatATerminalWouldNotShow) {
  EXPECT_EQ(cleaned("\x1b[1;31mred\x1b[0m \x1b]0;title\aok\0\0\0!\n"s), "red ok!\n");
  EXPECT_EQ(cleaned("^[[36mpasted^[[0m\xc2\xa0"
                    "colour\n"),
            "pasted colour\n");
}

TEST(TextCleaner, UnwrapsRuntimeRecordsAndKeepsLineNumbers) {
  EXPECT_EQ(cleaned(R"({"log":"Key","stream":"stderr","time":"2026-03-14T03:02:04Z"})"
                    "\n"
                    R"({"log":"Error: \u003cx\u003e\n","stream":"stderr","time":"2026-03-14T03:02:05Z"})"
                    "\nnext\n"),
            "2026-03-14T03:02:04Z stderr P KeyError: <x>\n\nnext\n");
  EXPECT_EQ(
      cleaned(
          R"({"__REALTIME_TIMESTAMP":"1773457324000000","_HOSTNAME":"gpu-4","SYSLOG_IDENTIFIER":"kernel","MESSAGE":"NVRM: x"})"),
      "2026-03-14T03:02:04Z gpu-4 kernel: NVRM: x");
}

TEST(TextDecoder, ReadsUtf16InEitherOrderWithOrWithoutAMark) {
  EXPECT_EQ(decodeText("\xff\xfe"
                       "a\0\xe9\0\x3d\xd8\x00\xde"s),
            "aé😀");
  EXPECT_EQ(decodeText("\xfe\xff\0a\x25\x02"s), "a│");
  EXPECT_EQ(decodeText("l\0o\0s\0s\0\n\0"s), "loss\n");
  EXPECT_EQ(decodeText("\xef\xbb\xbfloss"s), "loss");
}

TEST(LogReader, ATracebackReadsTheSameWhereverABlockEnds) {
  const std::string traceback = tracebackOf("KeyError: 'x'");
  for (size_t before = 1; before < traceback.size(); before += 23) {
    const Verdict verdict = diagnoseLog(std::string(BlockReader::kBlockSize - before, '.') + "\n" + traceback).verdict;
    ASSERT_EQ(verdict.exception.value().traceback, traceback) << before;
    ASSERT_EQ(verdict.at.line, 9U);
  }
}

TEST(LogReader, FindsAnErrorAnywhereInAnEnormousLine) {
  for (const size_t before : {size_t{100}, size_t{20000}, BlockReader::kBlockSize - 20, 3 * BlockReader::kBlockSize}) {
    const Verdict verdict = diagnoseLog(std::string(before, 'x') + " CUDA error: uncorrectable ECC error encountered " +
                                        std::string(300000, 'y'))
                                .verdict;
    EXPECT_EQ(verdict.cause, Cause::kGpuMemory) << before;
    EXPECT_EQ(verdict.at.line, 1U);
    EXPECT_TRUE(contains(verdict.summary, "uncorrectable ECC")) << before;
  }
}

TEST(LogReader, AFloodOfProgressHidesNothingAndThreadsChangeNothing) {
  const std::string log = floodOfSteps(1, 170) + "[rank9]: OSError: [Errno 5] Input/output error\n" +
                          floodOfSteps(171, 700) + tracebackOf("KeyError: 'x'", "[rank5]: ");
  for (const size_t threads : {1U, 4U}) {
    const Evidence evidence = evidenceOf({{"job.log", log}}, threads);
    const Report report = diagnose(sortIntoRuns(evidence.logs).at(0), builtinScanner().rules(), {});
    EXPECT_EQ(report.verdict.rank, 5);
    EXPECT_EQ(report.verdict.at.line, 700U * 64 + 9);
    EXPECT_EQ(report.run.lastStep, 700);
    EXPECT_EQ(report.ruledOut.at(0).at.line, 170U * 64 + 1);
  }
}

TEST(LogReader, ANanThatStartsInsideAFloodIsCitedWhereItStarts) {
  std::string log = floodOfSteps(1, 100);
  for (int step = 101; step <= 200; ++step)
    log += fmt::format("[rank64]: step {} loss nan\n", step) + floodOfSteps(step, step);
  EXPECT_EQ(diagnoseLog(log).verdict.at.line, 100U * 64 + 1);
}

TEST(LogReader, TooManyConsequencesLeaveRoomForTheCause) {
  std::string log;
  for (size_t rank = 1; rank <= SegmentBuilder::kMostOfOneRule + 5; ++rank)
    log += fmt::format("[rank{}]: Connection closed by peer [a]\n", rank);
  const Evidence evidence = evidenceOf({{"job.log", log + "[rank0]: KeyError: 1\n"}});
  EXPECT_EQ(evidence.gaps.at(0).what, "5 later errors of job.log");
  EXPECT_EQ(evidence.logs.at(0).segments.at(0).observations.back().text, "KeyError: 1");
}

TEST(LogReader, ShreddedLinesNeverCrashOrReachTheTerminal) {
  std::mt19937 random(7);
  const auto& rules = builtinScanner().rules().rules();
  const std::vector<std::string> pieces = {"\n",
                                           "\n",
                                           "\n",
                                           "\r",
                                           "\x1b[2J",
                                           "\x1b",
                                           "\x9b",
                                           "[rank1]:",
                                           "2: ",
                                           "99999999999999999999",
                                           "2026-03-14T03:02:04Z ",
                                           "[  1.000000] ",
                                           " 5%|#| 5/9 [00:01<00:01, 1it/s]",
                                           tracebackOf("E.F: g"),
                                           "step 3 loss nan",
                                           "Failures:\n  rank : 3\n",
                                           "\0"s,
                                           "what(): ",
                                           "│ "};
  for (int round = 0; round < 150; ++round) {
    std::string log = "start\n";
    for (int part = 0; part < 60; ++part) {
      const std::string& piece =
          random() % 2 == 0 ? rules[random() % rules.size()].example : pieces[random() % pieces.size()];
      log += random() % 4 == 0 ? piece.substr(0, random() % (piece.size() + 1)) : piece;
    }
    const Report report = diagnoseLog(log);
    const std::string output =
        reportAsText(report, {.verbose = true}) + reportAsMarkdown(report, true) + formatJson(reportAsJson(report));
    ASSERT_EQ(output, printable(output, true)) << "round " << round;
  }
}

}  // namespace inquest
