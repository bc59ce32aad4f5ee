#include "report/metrics.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/snapshot/snapshot.h"
#include "report/metric_family.h"

namespace inquest {
namespace {

std::string gpuLabels(const Device& device) {
  return fmt::format("gpu=\"{}\",{},{},{}", device.index.value_or(0), metricLabel("uuid", device.uuid),
                     metricLabel("pci", device.pci), metricLabel("model", device.model));
}

struct UsageMetric {
  std::string_view field;
  std::string_view name;
  std::string_view help;
  double divisor = 1;
};

constexpr auto kUsageMetrics = std::to_array<UsageMetric>({
    {"utilization_percent", "gpu_utilization_ratio", "The share of the time that a kernel ran.", 100},
    {"memory_used_bytes", "gpu_memory_used_bytes", "GPU memory in use."},
    {"memory_total_bytes", "gpu_memory_total_bytes", "GPU memory."},
    {"temperature_celsius", "gpu_temperature_celsius", "The GPU's temperature."},
    {"power_milliwatts", "gpu_power_watts", "The power that the GPU draws.", 1000},
});

}  // namespace

std::string pollAsMetrics(const NodeHealth& health, const NodeState& state, const Json& snapshot) {
  std::string out;
  MetricFamily(out, "last_poll_timestamp_seconds", "When the checks last ran.")
      .add({}, std::chrono::duration<double>(health.time.time_since_epoch()).count());
  if (health.hasFault() || !health.gpusUnread)
    MetricFamily(out, "node_healthy", "0 if any check finds a fault; absent if the GPUs cannot be read.")
        .add({}, health.hasFault() ? 0 : 1);
  std::map<std::string_view, Grade> worst;
  for (const CheckResult& result : health.results) worst.emplace(result.check, result.grade);
  MetricFamily checks(out, "check_status", "1 for the gravest result of each check.");
  for (const auto& [check, grade] : worst) {
    for (const std::string_view status : namesOf(grade))
      checks.add(metricLabel("check", check) + "," + metricLabel("status", status), status == nameOf(grade) ? 1 : 0);
  }
  MetricFamily healthy(out, "gpu_healthy", "0 if a check finds a fault on this GPU.");
  for (const DeviceState& gpu : state.devices) healthy.add(gpuLabels(gpu.device), gpu.grade == Grade::kFault ? 0 : 1);
  MetricFamily jobs(out, "gpu_job_info", "1 for each job that holds this GPU.");
  for (const DeviceState& gpu : state.devices) {
    for (const std::string& job : gpu.jobs) jobs.add(gpuLabels(gpu.device) + "," + metricLabel("job_id", job), 1);
  }
  for (const UsageMetric& metric : kUsageMetrics) {
    MetricFamily family(out, metric.name, metric.help);
    for (const Json* gpu : gpusInSnapshot(snapshot)) {
      if (const auto value = integerAt(*gpu, metric.field))
        family.add(gpuLabels(deviceOfSnapshot(*gpu)), static_cast<double>(*value) / metric.divisor);
    }
  }
  return out;
}

std::string countsAsMetrics(const AgentCounts& counts) {
  std::string out;
  MetricFamily events(out, "kernel_events_total", "Kernel lines that a rule matched.");
  for (const auto& [kind, count] : counts.kernelEvents)
    events.add(metricLabel("rule", kind.first) + "," + metricLabel("pci", kind.second), static_cast<double>(count));
  MetricFamily(out, "kernel_records_lost_total", "Kernel records that were overwritten before they were read.")
      .add({}, static_cast<double>(counts.lostRecords));
  MetricFamily(out, "history_write_errors_total", "Writes to the history that failed.")
      .add({}, static_cast<double>(counts.writeErrors));
  return out;
}

}  // namespace inquest
