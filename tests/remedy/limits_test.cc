#include "remedy/limits.h"

#include <random>

#include <gtest/gtest.h>

namespace inquest {
namespace {

constexpr Instant kNoon(std::chrono::days(20'000));

std::vector<NodeStatus> fleetOf(size_t size) {
  std::vector<NodeStatus> fleet(size);
  for (size_t index = 0; index < size; ++index) fleet[index] = {"n" + std::to_string(index), {"gpu"}};
  return fleet;
}

void drain(NodeStatus& node, Instant time, std::string reason = "inquest: x") {
  node.isOut = true;
  node.reason = std::move(reason);
  node.since = time;
}

TEST(Limits, TheCapIsATenthAndAtLeastOne) {
  EXPECT_EQ(capOf(3, {}), 1);
  EXPECT_EQ(capOf(29, {}), 2);
  EXPECT_EQ(capOf(1000, {.heldPercent = 0}), 1);
}

TEST(Limits, OnlyInquestsDrainsCountAndEveryPoolOfTheNodeBinds) {
  auto fleet = fleetOf(20);
  drain(fleet[0], kNoon);
  drain(fleet[1], kNoon, "new fans");
  EXPECT_FALSE(limitAgainst("n5", fleet, {}, kNoon));
  fleet[0].pools = fleet[5].pools = {"gpu", "debug"};
  EXPECT_TRUE(limitAgainst("n5", fleet, {}, kNoon));
  drain(fleet[2], kNoon, "NHC: inquest: x");
  EXPECT_TRUE(limitAgainst("n6", fleet, {}, kNoon));
}

TEST(Limits, ActionsAreCountedOverTheLastHour) {
  auto fleet = fleetOf(100);
  drain(fleet[0], kNoon);
  const Limits limits{.actionsPerHour = 1};
  const std::vector<JournalEntry> journal = {{kNoon, "n1", "drain"}};
  EXPECT_TRUE(limitAgainst("n1", fleet, limits, kNoon + std::chrono::minutes(59)));
  EXPECT_FALSE(limitAgainst("n1", fleet, limits, kNoon + std::chrono::minutes(61)));
  EXPECT_TRUE(rateAgainst(journal, limits, kNoon + std::chrono::minutes(59)));
  EXPECT_FALSE(rateAgainst(journal, limits, kNoon + std::chrono::minutes(61)));
}

TEST(Limits, WhenAllDrainAtOnceExactlyTheCapRemainsInAnyOrder) {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    auto fleet = fleetOf(2 + random() % 60);
    for (NodeStatus& node : fleet) drain(node, kNoon + std::chrono::seconds(random() % 3));
    std::ranges::shuffle(fleet, random);
    for (NodeStatus& node : fleet) node.isOut = !surplusOf(node.name, fleet, {});
    EXPECT_EQ(std::ranges::count_if(fleet, &NodeStatus::isOurs), capOf(fleet.size(), {}));
  }
}

}  // namespace
}  // namespace inquest
