#include <filesystem>
#include <fstream>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "diagnosis/usage/usage_findings.h"
#include "support/simulated_job.h"

// Other people's traces, which are read in place. docs/slowdowns.md credits them.

namespace inquest {
namespace {

class SlowdownTraces : public testing::Test {
 protected:
  using Rows = std::vector<std::vector<double>>;

  static std::filesystem::path folder() {
    return std::filesystem::path(__FILE__).parent_path() / "../../../shared/traces";
  }
  void SetUp() override {
    if (!std::filesystem::exists(folder())) GTEST_SKIP() << "../shared/traces is not beside the repository";
  }

  static Rows rowsOf(const std::string& name) {
    std::ifstream file(folder() / name);
    Rows rows;
    std::string line;
    std::getline(file, line);
    while (std::getline(file, line)) {
      rows.emplace_back();
      for (const std::string_view field : split(line, ',')) rows.back().push_back(std::stod(std::string(field)));
    }
    return rows;
  }

  enum class Layout : uint8_t { kStagesNamed, kStagesInBlocks, kStagesInterleaved };

  static std::vector<Slowdown> ofByteDance(const std::string& name, Layout layout, bool isForwardOnly) {
    const Rows rows = rowsOf("bytedance-stragglers/" + name + ".csv");
    const auto countOf = [&](size_t column) {
      return 1 + std::ranges::max(rows, {}, [&](const auto& row) { return row[column]; })[column];
    };
    const double replicas = countOf(1);
    const double depth = countOf(2);
    UsageDraft draft;
    std::map<int, int> stages;
    double now = 0;
    // The steps were sampled, so they are laid end to end.
    for (double step = -1; const auto& row : rows) {
      if (std::exchange(step, row[0]) != row[0]) now += row[5];
      const auto rank =
          static_cast<int>(layout == Layout::kStagesInterleaved ? row[1] * depth + row[2] : row[2] * replicas + row[1]);
      if (layout == Layout::kStagesNamed) stages[rank] = static_cast<int>(row[2]);
      draft.add({.metric = "step_time", .rank = rank}, now, row[5]);
      draft.add({.metric = "phase.forward", .rank = rank}, now, row[3]);
      draft.add({.metric = isForwardOnly ? "phase.backward" : "phase.compute", .rank = rank}, now, row[4]);
    }
    Usage usage = draft.finish();
    usage.stages = stages;
    return findSlowdowns(usage);
  }

  static std::vector<Slowdown> ofPai(int job) {
    UsageDraft draft;
    // The times have no unit. A sample is every tenth batch.
    for (const auto& row : rowsOf("alibaba-pai-batch-times/job_" + std::to_string(job) + "_norm.csv"))
      draft.add({.metric = "step_time", .rank = static_cast<int>(row[1])}, row[3] / 2, row[4] / 1000);
    return findSlowdowns(draft.finish());
  }

  static std::set<int> blamedIn(const std::vector<Slowdown>& found) {
    std::set<int> ranks;
    for (const Slowdown& one : found) ranks.insert(one.ranks.begin(), one.ranks.end());
    return ranks;
  }
};

TEST_F(SlowdownTraces, OnlyTheSlowedWorkerIsBlamed) {
  for (const Layout layout : {Layout::kStagesNamed, Layout::kStagesInBlocks, Layout::kStagesInterleaved}) {
    for (const bool isForwardOnly : {false, true}) {
      SCOPED_TRACE(testing::Message() << "layout " << static_cast<int>(layout) << ", forward " << isForwardOnly);
      const auto slow = ofByteDance("slow_worker", layout, isForwardOnly);
      EXPECT_THAT(slow, testing::ElementsAre(testing::Field(&Slowdown::cause, SlowCause::kRank)));
      EXPECT_EQ(blamedIn(slow), std::set{0});
      for (const char* name : {"stage_imbalance", "sequence_imbalance"}) {
        const auto uneven = ofByteDance(name, layout, isForwardOnly);
        EXPECT_THAT(uneven, testing::ElementsAre(testing::Field(&Slowdown::cause, SlowCause::kImbalance))) << name;
        EXPECT_THAT(blamedIn(uneven), testing::IsEmpty()) << name;
      }
    }
  }
}

TEST_F(SlowdownTraces, PaiStragglersAreFoundAndNobodyElse) {
  EXPECT_EQ(blamedIn(ofPai(1)), std::set{6});
  EXPECT_THAT(blamedIn(ofPai(2)), testing::IsEmpty());
  EXPECT_THAT(blamedIn(ofPai(3)), testing::IsEmpty());
  EXPECT_EQ(blamedIn(ofPai(4)), (std::set{0, 5, 6, 7, 8}));
}

}  // namespace
}  // namespace inquest
