#include "report/metric_names.h"

#include <array>

#include "base/text.h"

namespace inquest {
namespace {

struct KnownMetric {
  std::string_view metric;
  std::string_view title;
  std::string_view group;
  std::string_view unit;
  std::string_view limit;
};

// One that ends in a point stands for all that start so.
constexpr auto kKnownMetrics = std::to_array<KnownMetric>({
    {"loss", "Loss", "application", ""},
    {"step_time", "Step time", "application", "seconds"},
    {"examples_per_second", "Examples a second", "application", ""},
    {"input_wait", "Input wait", "application", "seconds"},
    {"phase.", "Time in ", "application", "seconds"},
    {"app.", "", "application", ""},
    {"step", "Step", "application", ""},
    {"gpu", "GPUs", "gpu", ""},
    {"gpu_utilization", "GPU utilisation", "gpu", "percent"},
    {"gpu_memory", "GPU memory", "gpu", "bytes", "gpu_memory_total"},
    {"gpu_memory_free", "Free GPU memory", "gpu", "bytes"},
    {"gpu_process_memory", "GPU memory of the run's processes", "gpu", "bytes", "gpu_memory_total"},
    {"gpu_temperature", "GPU temperature", "gpu", "celsius"},
    {"gpu_power", "GPU power", "gpu", "watts"},
    {"gpu_clock", "GPU clock", "gpu", "megahertz"},
    {"gpu_throttled", "Throttled by heat or hardware", "gpu", "share"},
    {"gpu_power_capped", "At the power cap", "gpu", "share"},
    {"gpu_link_width", "PCIe link width", "gpu", "lanes"},
    {"tpu", "TPUs", "tpu", ""},
    {"tpu_duty_cycle", "TPU duty cycle", "tpu", "percent"},
    {"tpu_memory", "TPU memory", "tpu", "bytes", "tpu_memory_total"},
    {"cpu", "CPU", "host", "cores", "cpu_limit"},
    {"memory", "Memory", "host", "bytes", "memory_limit"},
    {"disk_read", "Disk reads", "host", "bytes_per_second"},
    {"disk_write", "Disk writes", "host", "bytes_per_second"},
    {"host_cpu", "Host CPU", "host", "percent"},
    {"host_load", "Host load", "host", ""},
    {"host_memory", "Host memory", "host", "bytes", "host_memory_total"},
    {"host_memory_percent", "Host memory in use", "host", "percent"},
    {"host_disk_read", "Host disk reads", "host", "bytes_per_second"},
    {"host_disk_write", "Host disk writes", "host", "bytes_per_second"},
    {"network_receive", "Network received", "host", "bytes_per_second"},
    {"network_transmit", "Network sent", "host", "bytes_per_second"},
    {"infiniband_receive", "InfiniBand received", "host", "bytes_per_second"},
    {"infiniband_transmit", "InfiniBand sent", "host", "bytes_per_second"},
    {"resources", "Resources", "host", ""},
    {"site.", "", "site", ""},
});

}  // namespace

MetricName nameOfMetric(std::string_view metric) {
  for (size_t place = 0; place < kKnownMetrics.size(); ++place) {
    const KnownMetric& known = kKnownMetrics.at(place);
    if (known.metric.ends_with('.') ? !metric.starts_with(known.metric) : metric != known.metric) continue;
    std::string_view rest = metric.substr(known.metric.size());
    std::string_view unit = known.unit;
    // A site's series carries its unit: "site.NAME.UNIT".
    if (const size_t point = rest.find('.'); known.group == "site" && point != std::string_view::npos) {
      unit = rest.substr(point + 1);
      rest = rest.substr(0, point);
    }
    return {std::string(known.title).append(rest), known.group, std::string(unit), known.limit, place};
  }
  return {std::string(metric), "host", {}, {}, kKnownMetrics.size()};
}

bool isLimitMetric(std::string_view metric) {
  return std::ranges::count(kKnownMetrics, metric, &KnownMetric::limit) > 0;
}

}  // namespace inquest
