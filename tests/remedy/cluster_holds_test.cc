#include "remedy/cluster_holds.h"

#include <gtest/gtest.h>

namespace inquest {
namespace {

constexpr Instant kHoldTime(std::chrono::days(20'000));

Device publishedGpu(std::string uuid, std::string name, std::string parent = {}) {
  return {.uuid = std::move(uuid),
          .dra = DraName{"gpu.nvidia.com", "n0", std::move(name)},
          .parentUuid = std::move(parent)};
}

std::string nameSelectedFor(const Device& device, const std::vector<Device>& published) {
  return selectorFor(device, published).value_or(DraName{.device = "none"}).device;
}

ClusterHold holdAt(std::string node, std::string rule = {}) {
  return {.fault = {.node = std::move(node)}, .since = kHoldTime, .rule = std::move(rule)};
}

std::vector<PoolMember> poolOfEights(size_t nodes) {
  std::vector<PoolMember> members(nodes);
  for (size_t index = 0; index < nodes; ++index) members[index] = {"n" + std::to_string(index), "h100", 8};
  return members;
}

TEST(ClusterHolds, ASelectorGoesByTheUuidAndNeverHitsAnotherGpu) {
  const Device bad = publishedGpu("GPU-bad", "gpu-0");
  EXPECT_EQ(nameSelectedFor(bad, {publishedGpu("GPU-good", "gpu-0"), publishedGpu("GPU-bad", "gpu-1")}), "gpu-1");
  EXPECT_EQ(nameSelectedFor(bad, {publishedGpu("GPU-good", "gpu-1")}), "gpu-0");
  EXPECT_TRUE(isParked({.device = nameSelectedFor(bad, {publishedGpu("GPU-good", "gpu-0")})}));
}

TEST(ClusterHolds, ASelectorIsWholeOrThereIsNone) {
  EXPECT_EQ(nameSelectedFor({}, {publishedGpu("GPU-good", "gpu-0")}), "none");
  EXPECT_EQ(nameSelectedFor({.uuid = "GPU-bad"}, {publishedGpu("GPU-good", "gpu-0")}), "none");
  EXPECT_EQ(nameSelectedFor({.dra = DraName{"gpu.nvidia.com", "", "gpu-0"}}, {}), "none");
  const std::vector instances{publishedGpu("MIG-1", "mig-1", "GPU-bad"), publishedGpu("MIG-2", "mig-2", "GPU-bad")};
  EXPECT_EQ(nameSelectedFor(instances.front(), instances), "none");
}

TEST(ClusterHolds, TheCapCountsDevicesAndNodesTogether) {
  std::vector<PoolMember> members = poolOfEights(20);
  members.push_back({"other", "a100", 8});
  std::vector holds{holdAt("n1"), holdAt("other"), holdAt("vanished")};
  EXPECT_FALSE(capAgainst(holdAt("n0"), holds, members, {}));
  holds.push_back(holdAt("n0", "rule"));
  EXPECT_FALSE(capAgainst(holdAt("n0"), holds, members, {}));
  EXPECT_TRUE(capAgainst(holdAt("n2"), holds, members, {}));
  holds.insert(holds.end(), 6, holdAt("n3", "rule"));
  EXPECT_FALSE(capAgainst(holdAt("n2", "rule"), holds, members, {}));
  holds.push_back(holdAt("n2", "rule"));
  EXPECT_TRUE(capAgainst(holdAt("n4", "rule"), holds, members, {}));
}

TEST(ClusterHolds, ANodeThatOffersNothingStillWeighsAWholeNode) {
  std::vector<PoolMember> members = poolOfEights(3);
  members[1].devices = 0;
  EXPECT_TRUE(capAgainst(holdAt("n0", "rule"), std::array{holdAt("n1")}, members, {}));
}

TEST(ClusterHolds, EachEarlierHoldDoublesTheWaitAndThreeEndIt) {
  using std::chrono::hours;
  ClusterHold hold = holdAt("n0", "rule");
  hold.fault.device.uuid = "GPU-bad";
  std::vector<EndedHold> ended{{.device = {"GPU-good"}, .time = kHoldTime - hours(1)},
                               {.device = {"GPU-bad"}, .time = kHoldTime - std::chrono::days(8)}};
  for (const int wait : {1, 2, 4}) {
    EXPECT_EQ(releaseDelayOf(hold, ended, hours(1)), hours(wait));
    ended.push_back({.device = {"GPU-bad"}, .time = kHoldTime - hours(1)});
  }
  EXPECT_FALSE(releaseDelayOf(hold, ended, hours(1)));
  hold.isForced = true;
  EXPECT_FALSE(releaseDelayOf(hold, {}, hours(1)));
}

TEST(ClusterHolds, AnEndedHoldAcknowledgesOnlyWhatItCovered) {
  const Fault fault{.device = {"GPU-bad"}};
  EXPECT_FALSE(acknowledgedUntil(fault, std::array{EndedHold{.device = {"GPU-good"}, .time = kHoldTime}}));
  EXPECT_EQ(acknowledgedUntil(fault, std::array{EndedHold{.wasOfNode = true, .time = kHoldTime}}), kHoldTime);
}

}  // namespace
}  // namespace inquest
