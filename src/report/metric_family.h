#pragma once

#include <string>
#include <string_view>

namespace inquest {

constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

std::string metricLabel(std::string_view name, std::string_view value);

/// One metric's lines in Prometheus's text format. One with no sample writes nothing: absent is not zero.
class MetricFamily {
 public:
  MetricFamily(std::string& out, std::string_view name, std::string_view help) : out_(out), name_(name), help_(help) {}

  void add(const std::string& labels, double value);

 private:
  std::string& out_;
  std::string_view name_;
  std::string_view help_;
};

}  // namespace inquest
