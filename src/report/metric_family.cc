#include "report/metric_family.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

std::string metricLabel(std::string_view name, std::string_view value) {
  std::string label = fmt::format("{}=\"", name);
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') label += '\\';
    label += c;
  }
  return label + '"';
}

void MetricFamily::add(const std::string& labels, double value) {
  if (!help_.empty())
    out_ += fmt::format("# HELP inquest_{0} {1}\n# TYPE inquest_{0} {2}\n", name_, std::exchange(help_, {}),
                        name_.ends_with("_total") ? "counter" : "gauge");
  out_ += fmt::format("inquest_{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", value);
}

}  // namespace inquest
