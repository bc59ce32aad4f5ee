#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "remedy/declaration.h"
#include "remedy/fitting.h"
#include "remedy/program.h"

namespace inquest {
namespace {

std::string problemOfDeclaration(std::string_view text) {
  const auto read = parseDeclaration(text, "adapt.yaml");
  return read ? "" : read.error().message;
}

/// The last word after the change, or the error.
std::string afterSetting(std::vector<std::string> words, const Knob& knob, const std::string& value) {
  Program program{std::move(words)};
  const KnobSetting setting{knob, value};
  const auto made = applySettings(program, {&setting, 1});
  return made ? program.words.back() : made.error().message;
}

TEST(Declaration, IsTheSameHoweverItIsSaved) {
  for (
      const std::string_view text :
      {"batch_size: {argument: --batch, minimum: 4}\nmost_memory: 1Ti\ngpu_types: [L4]\n",
       "\xEF\xBB\xBF# ours\r\nbatch_size:\r\n  argument: --batch\r\n  minimum: 4\r\nmost_memory: "
       "1024Gi\r\ngpu_types:\r\n- name: L4",
       R"({"version": 1, "batch_size": {"argument": "--batch", "minimum": 4}, "most_memory": "1Ti", "gpu_types": ["L4"]})"}) {
    const Declaration read = parseDeclaration(text, "adapt.yaml").value_or(Declaration());
    EXPECT_EQ(read.batchSize.value_or(Knob()).argument, "--batch") << text;
    EXPECT_EQ(read.batchSize.value_or(Knob()).least, 4);
    EXPECT_EQ(read.mostMemory, int64_t{1} << 40U);
    EXPECT_THAT(read.gpuTypes, testing::ElementsAre(testing::Field(&GpuType::name, "L4")));
  }
}

TEST(Declaration, AnErrorNamesTheKey) {
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"batchsize: {argument: -b}", "adapt.yaml: unknown key 'batchsize'"},
           {"batch_size: 32", "batch_size: expected a map"},
           {"batch_size: {argument: -b, variable: B}", "batch_size: it needs either"},
           {"batch_size: {argument: -b, default: 0}", "default must be a whole number"},
           {"resume: {argument: --from, value: \"$(reboot)\"}", "resume: expected one word"},
           {"resume: {variable: FROM}", "resume: it needs a value"},
           {"most_memory: 80", "most_memory: expected a size"},
           {"one_gpu: maybe", "one_gpu: expected true or false"},
           {"version: 2", "only version 1"},
           {std::string(kLargestDeclaration + 1, ' '), "larger than 64 kB"}})
    EXPECT_THAT(problemOfDeclaration(text), testing::HasSubstr(problem));
}

TEST(DeclaredProgram, AValueIsChangedWhereItStandsAndNowhereElse) {
  const Knob batch{"--batch"};
  EXPECT_EQ(afterSetting({"train", "--batch", "32"}, batch, "16"), "16");
  EXPECT_EQ(afterSetting({"train", "--batch=32"}, batch, "16"), "--batch=16");
  EXPECT_EQ(afterSetting({"train", "data.batch=32"}, {"data.batch"}, "16"), "data.batch=16");
  EXPECT_EQ(afterSetting({"bash", "-ec", "# --batch 64\ntrain --batch-norm 32 --eval--batch 8 --batch \\\n '32'; ls"},
                         batch, "16"),
            "# --batch 64\ntrain --batch-norm 32 --eval--batch 8 --batch \\\n '16'; ls");
  EXPECT_EQ(afterSetting({"sh", "-c", "MAX_B=32 B=32 train"}, {"", "B"}, "16"), "MAX_B=32 B=16 train");
}

TEST(DeclaredProgram, NothingIsGuessed) {
  const Knob batch{"--batch"};
  EXPECT_THAT(afterSetting({"sh", "-c", "train | tee log"}, batch, "16"), testing::HasSubstr("does not guess"));
  EXPECT_THAT(afterSetting({}, batch, "16"), testing::HasSubstr("the image's"));
  EXPECT_THAT(afterSetting({"sh", "-c", "train --batch $(nproc)"}, batch, "16"), testing::HasSubstr("computed"));
  EXPECT_FALSE(numberOf({{"sh", "-c", "train --batch $B"}}, batch));
  EXPECT_FALSE(numberOf({{"sh", "-c", "train --batch 4; test --batch 8"}}, batch));
  EXPECT_EQ(numberOf({{"sh", "-c", "B=${B:-32}"}}, {"", "B"}), 32);
  EXPECT_EQ(numberOf({{"sh", "-c", "B=${B:-32}"}, {{"B", "8"}}}, {"", "B"}), 8);
}

TEST(DeclaredProgram, EverySmallerConfigurationKeepsTheGlobalBatch) {
  std::mt19937 random(7);
  const auto upTo = [&](int64_t most) { return std::uniform_int_distribution<int64_t>(1, most)(random); };
  const Knob batch{"-b"};
  const Knob accumulation{"-a"};
  const Knob parallelism{"-p"};
  for (int round = 0; round < 500; ++round) {
    RetrySubject subject{
        .declaration =
            Declaration{
                .batchSize = batch, .accumulation = accumulation, .parallelism = parallelism, .allowsOneGpu = true},
        .program = {{"train", fmt::format("-b={}", upTo(96) + 3), fmt::format("-a={}", upTo(8)),
                     fmt::format("-p={}", upTo(2))}},
        .gpus = int64_t{2} << upTo(2)};
    const auto globalBatchWith = [&](const Result<std::vector<KnobSetting>>& settings, int64_t gpus) {
      Program program = subject.program;
      EXPECT_TRUE(settings && applySettings(program, *settings));
      EXPECT_TRUE(settings->empty() || numberOf(program, batch).value() < numberOf(subject.program, batch).value());
      return *numberOf(program, batch) * *numberOf(program, accumulation) * gpus / *numberOf(program, parallelism);
    };
    const int64_t global = globalBatchWith({}, subject.gpus);
    EXPECT_EQ(globalBatchWith(smallerBatch(subject, 2), subject.gpus), global);
    EXPECT_EQ(globalBatchWith(fittedToLessMemory(subject, 4), subject.gpus), global);
    EXPECT_EQ(
        globalBatchWith(reducedConfiguration(subject).map([](const Adaptation& made) { return made.settings; }), 1),
        global);
  }
}

}  // namespace
}  // namespace inquest
