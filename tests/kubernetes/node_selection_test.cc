#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kubernetes/nodes.h"

namespace inquest {
namespace {

bool selectsLabelledNode(const std::string& spec) {
  return isSelectedBy(parseJson(R"({"metadata": {"name": "n", "labels": {"role/gpu": "", "gpus": "8"}}})"),
                      JsonObject{{"spec", parseJson(spec)}});
}

bool labelledNodeMeets(std::string_view key, std::string_view test, std::string_view values = "") {
  return selectsLabelledNode(
      R"({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [)" +
      fmt::format(R"({{"matchExpressions": [{{"key": "{}", "operator": "{}", "values": [{}]}}]}})", key, test, values) +
      "]}}}}");
}

TEST(NodeSelection, AnEmptyLabelIsNotAnAbsentOne) {
  EXPECT_TRUE(labelledNodeMeets("role/gpu", "Exists"));
  EXPECT_FALSE(labelledNodeMeets("role/gpu", "DoesNotExist"));
  EXPECT_FALSE(labelledNodeMeets("role/cpu", "In", R"("")"));
  EXPECT_TRUE(labelledNodeMeets("role/cpu", "NotIn", R"("")"));
  EXPECT_TRUE(selectsLabelledNode(R"({"nodeSelector": {"role/gpu": ""}})"));
  EXPECT_FALSE(selectsLabelledNode(R"({"nodeSelector": {"role/cpu": ""}})"));
}

TEST(NodeSelection, NumbersAreCompared) {
  EXPECT_TRUE(labelledNodeMeets("gpus", "Gt", R"("4")"));
  EXPECT_FALSE(labelledNodeMeets("gpus", "Gt", R"("8")"));
  EXPECT_TRUE(labelledNodeMeets("gpus", "Lt", R"("16")"));
  EXPECT_FALSE(labelledNodeMeets("cpus", "Lt", R"("16")"));
}

}  // namespace
}  // namespace inquest
