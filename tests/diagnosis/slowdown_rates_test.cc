#include <cstdlib>
#include <iostream>
#include <random>
#include <span>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "diagnosis/usage/usage_findings.h"
#include "support/simulated_job.h"

// Seeded jobs of many shapes. The disabled test runs enough of them for the figures in docs/slowdowns.md.

namespace inquest {
namespace {

struct JobShape {
  const char* name;
  int steps;
  double stepSeconds;
};
constexpr auto kJobShapes = std::to_array<JobShape>({{"200 x 50 ms", 200, 0.05},
                                                     {"100 x 20 s", 100, 20},
                                                     {"600 x 50 ms", 600, 0.05},
                                                     {"2,000 x 1 s", 2000, 1},
                                                     {"4,000 x 10 min", 4000, 600}});

struct FaultKind {
  const char* name;
  std::optional<SlowCause> cause;
  bool isOfOneRank = false;
  int every = 1;
};
constexpr auto kFaultKinds = std::to_array<FaultKind>({{"steady"},
                                                       {"data", SlowCause::kData},
                                                       {"data, one rank", SlowCause::kData, true},
                                                       {"data, every 4th step", SlowCause::kData, false, 4},
                                                       {"checkpoint", SlowCause::kCheckpoint},
                                                       {"compute", SlowCause::kCompute},
                                                       {"slow rank", SlowCause::kRank, true},
                                                       {"throttled", SlowCause::kThrottle, true},
                                                       {"narrowed link", SlowCause::kLink, true},
                                                       {"outside any phase", SlowCause::kUnknown}});

SimulatedJob seededJob(const JobShape& shape, const FaultKind& kind, unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](int choices) { return static_cast<int>(random() % static_cast<unsigned>(choices)); };
  SimulatedJob job{seed, 2 << pick(3), shape.steps, shape.stepSeconds, 0.05 + 0.05 * pick(4)};
  job.computeHoldsAllReduce = pick(2) == 0 && kind.cause != SlowCause::kRank;
  job.onlyFirstRankLogsSteps = pick(2) == 0;
  job.checkpointEvery = shape.steps / (10 + pick(10));
  job.evaluationEvery = pick(2) == 0 ? 0 : 40 + pick(shape.steps / 3);
  if (!kind.cause) return job;
  const int first = shape.steps * (25 + pick(25)) / 100;
  job.faults = {{*kind.cause, first, pick(2) == 0 ? shape.steps : first + shape.steps * 35 / 100,
                 kind.isOfOneRank ? pick(job.ranks) : -1, 0.4 + 0.1 * pick(9), kind.every}};
  return job;
}

/// Exactly the one finding, with the right rank and device, and a start within a tenth of the run.
bool isExplained(const SimulatedJob& job, const std::vector<Slowdown>& found) {
  if (found.size() != job.faults.size()) return false;
  if (found.empty()) return true;
  const PlantedFault& fault = job.faults.front();
  const int slack = job.steps / 10 + (fault.cause == SlowCause::kCheckpoint ? job.checkpointEvery : 0);
  return found[0].cause == fault.cause && std::abs(found[0].step.value_or(0) - fault.firstStep) <= slack &&
         found[0].ranks == (fault.rank < 0 ? std::vector<int>() : std::vector{fault.rank});
}

bool blamesTheInnocent(const SimulatedJob& job, const std::vector<Slowdown>& found) {
  return std::ranges::any_of(found, [&](const Slowdown& one) {
    const bool blames = one.cause == SlowCause::kRank || one.device.known();
    return blames && (job.faults.empty() || job.faults[0].cause == SlowCause::kData ||
                      one.ranks != std::vector{job.faults[0].rank});
  });
}

std::string summariesOf(const std::vector<Slowdown>& found) {
  std::string text;
  for (const Slowdown& one : found) text += fmt::format("  {}: {}\n", nameOf(one.cause), one.summary);
  return text;
}

TEST(SlowdownRates, SteadyJobsHaveNoFinding) {
  for (const JobShape& shape : std::span(kJobShapes).first(3)) {
    for (unsigned seed = 1; seed <= 10; ++seed)
      EXPECT_EQ(summariesOf(findSlowdowns(simulate(seededJob(shape, kFaultKinds[0], seed)))), "") << shape.name << seed;
  }
}

TEST(SlowdownRates, OneFaultGivesOneFinding) {
  for (const FaultKind& kind : std::span(kFaultKinds).subspan(1)) {
    for (unsigned seed = 1; seed <= 3; ++seed) {
      const SimulatedJob job = seededJob(kJobShapes[2], kind, seed);
      const auto found = findSlowdowns(simulate(job));
      EXPECT_TRUE(isExplained(job, found)) << kind.name << ", seed " << seed << "\n" << summariesOf(found);
    }
  }
}

TEST(SlowdownRates, DISABLED_Table) {
  for (const FaultKind& kind : kFaultKinds) {
    std::string row = fmt::format("| {} |", kind.name);
    int blamed = 0;
    for (const JobShape& shape : kJobShapes) {
      const unsigned runs = kind.cause ? 200 : 1000;
      unsigned right = 0;
      for (unsigned run = 0; run < runs; ++run) {
        const SimulatedJob job = seededJob(shape, kind, static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) + run);
        const auto found = findSlowdowns(simulate(job));
        blamed += blamesTheInnocent(job, found) ? 1 : 0;
        if (isExplained(job, found)) {
          ++right;
        } else {
          std::cerr << fmt::format("{}; {}; seed {}, {} ranks, from step {}\n{}", kind.name, shape.name, job.seed,
                                   job.ranks, kind.cause ? job.faults[0].firstStep : 0, summariesOf(found));
        }
      }
      row += fmt::format(" {}/{} |", right, runs);
    }
    std::cout << row << " " << blamed << " |\n" << std::flush;
  }
}

}  // namespace
}  // namespace inquest
