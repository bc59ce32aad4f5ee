#include <cmath>

#include <fmt/format.h>
#include <protozero/pbf_writer.hpp>

#include "node/usage/tpu_sources.h"
#include "os/grpc.h"

// The numbers of the fields are those of tpu-info's tpu_metric_service.proto.

namespace inquest {
namespace {

using ValuesById = std::map<int, double>;

/// Of a message with a choice between an int64 and a double.
std::optional<double> protoNumber(const std::string& message, uint32_t integerField, uint32_t doubleField) {
  for (protozero::pbf_reader reader(message); reader.next(); reader.skip()) {
    if (reader.tag() == integerField && reader.wire_type() == protozero::pbf_wire_type::varint)
      return static_cast<double>(reader.get_int64());
    if (reader.tag() == doubleField && reader.wire_type() == protozero::pbf_wire_type::fixed64)
      return reader.get_double();
  }
  return std::nullopt;
}

Result<ValuesById> runtimeMetric(int port, const char* name, std::chrono::steady_clock::time_point deadline) {
  const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
  if (left <= Duration()) return failure("no answer in time");
  HttpRequest request{
      .url = fmt::format("http://localhost:{}/tpu.monitoring.runtime.RuntimeMetricService/GetRuntimeMetric", port),
      .timeout = left};
  protozero::pbf_writer(request.body).add_string(1, name);
  const auto answer = callGrpc(std::move(request));
  if (!answer) return tl::unexpected(answer.error());
  return parseLibtpuMetric(*answer);
}

ValuesById sumsByChip(const ValuesById& byDevice, int devicesPerChip) {
  ValuesById sums;
  for (const auto& [id, value] : byDevice) sums[id / devicesPerChip] += value;
  return sums;
}

/// Memory is given for each device, and the duty cycle for each chip, in the same order.
ValuesById dutyByChip(const ValuesById& duty, const ValuesById& chips, int devicesPerChip) {
  if (chips.empty()) return duty;
  ValuesById byChip;
  if (duty.size() == chips.size()) {
    auto chip = chips.begin();
    for (const auto& [id, value] : duty) byChip[(chip++)->first] = value;
  } else {
    for (const auto& [id, sum] : sumsByChip(duty, devicesPerChip)) byChip[id] = sum / devicesPerChip;
  }
  return byChip;
}

}  // namespace

Result<ValuesById> parseLibtpuMetric(const std::string& answer) {
  constexpr double kLargestId = 1e6;
  try {
    ValuesById values;
    for (const std::string& metric : protoFields(protoText(answer, 1), 3)) {
      const auto id = protoNumber(protoText(protoText(metric, 1), 2), 3, 4);
      const auto value = protoNumber(protoText(metric, 3), 2, 1);
      if (id >= 0 && id < kLargestId && value && std::isfinite(*value)) values[static_cast<int>(*id)] = *value;
    }
    return values;
  } catch (const protozero::exception&) {
    return failure("its answer cannot be read");
  }
}

Result<TpuChips> askLibtpu(int port, bool hasTwoDevicesPerChip, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const auto total = runtimeMetric(port, "tpu.runtime.hbm.memory.total.bytes", deadline);
  const auto used = runtimeMetric(port, "tpu.runtime.hbm.memory.usage.bytes", deadline);
  const auto duty = runtimeMetric(port, "tpu.runtime.tensorcore.dutycycle.percent", deadline);
  if (!total && !used && !duty)
    return failure(fmt::format("libtpu does not answer on port {}: {}", port, steadyReason(total.error())));
  const ValuesById devices = total.value_or(used.value_or(ValuesById()));
  const bool isPaired = hasTwoDevicesPerChip || (duty && !duty->empty() && devices.size() == 2 * duty->size());
  const int perChip = isPaired ? 2 : 1;
  const auto sums = [&](const ValuesById& values) { return sumsByChip(values, perChip); };
  const std::map<std::string, Result<ValuesById>> metrics{{"tpu_memory_total", total.map(sums)},
                                                          {"tpu_memory", used.map(sums)},
                                                          {"tpu_duty_cycle", duty.map([&](const ValuesById& values) {
                                                             return dutyByChip(values, sums(devices), perChip);
                                                           })}};
  TpuChips chips;
  for (const auto& [metric, values] : metrics) {
    for (const auto& [number, value] : values.value_or(ValuesById())) chips[number].gauges[metric] = value;
  }
  if (chips.empty()) return failure(fmt::format("libtpu on port {} lists no chip", port));
  for (auto& [number, chip] : chips) {
    for (const auto& [metric, values] : metrics)
      chip.gauges.try_emplace(metric, failure(values ? "libtpu does not report it"
                                                     : "libtpu does not give it: " + steadyReason(values.error())));
  }
  return chips;
}

}  // namespace inquest
