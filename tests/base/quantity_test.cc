#include "base/quantity.h"

#include <cmath>

#include <gtest/gtest.h>

namespace inquest {
namespace {

TEST(Quantity, IsWrittenInItsUnit) {
  EXPECT_EQ(formatQuantity(1.5 * (1 << 30), "bytes"), "1.5 GiB");
  EXPECT_EQ(formatQuantity(2048, "bytes_per_second"), "2 KiB/s");
  EXPECT_EQ(formatQuantity(0.05, "seconds"), "0.050 s");
  EXPECT_EQ(formatQuantity(0.623, "share"), "62%");
  EXPECT_EQ(formatQuantity(-0.015, "share"), "-1.5%");
  EXPECT_EQ(formatQuantity(100, "percent"), "100%");
  EXPECT_EQ(formatQuantity(1980, "megahertz"), "1,980 MHz");
  EXPECT_EQ(formatQuantity(1, "cores"), "1 core");
  EXPECT_EQ(formatQuantity(12.5, "requests"), "12.5 requests");
  EXPECT_EQ(formatQuantity(1e30, ""), "1e+30");
  EXPECT_EQ(formatQuantity(NAN, "watts"), "unknown");
}

}  // namespace
}  // namespace inquest
