#pragma once

#include <string>
#include <string_view>

namespace inquest {

struct MetricName {
  std::string title;
  std::string_view group;
  std::string unit;
  /// The metric that gives its capacity or its request.
  std::string_view limit;
  /// Charts stand in this order.
  size_t place = 0;
};

MetricName nameOfMetric(std::string_view metric);
/// It is drawn as a line in another metric's chart.
bool isLimitMetric(std::string_view metric);

}  // namespace inquest
