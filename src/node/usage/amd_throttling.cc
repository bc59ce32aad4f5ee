#include "node/usage/amd_throttling.h"

#include <cstring>

#include "node/usage/gpu_look.h"

// The offsets are those of gpu_metrics_v1_N in Linux's kgd_pp_interface.h, and the bits those of amdgpu_smu.h.

namespace inquest {
namespace {

/// A field that the firmware does not fill has every bit set.
template <typename Number>
std::optional<Number> metricsField(std::string_view table, size_t offset) {
  Number value = 0;
  if (table.size() < offset + sizeof value) return std::nullopt;
  std::memcpy(&value, table.data() + offset, sizeof value);
  return value == std::numeric_limits<Number>::max() ? std::nullopt : std::optional(value);
}

Gauges throttlingGauges(bool isHot, bool isCapped) {
  return {{"gpu_throttled", isHot ? 1.0 : 0.0}, {"gpu_power_capped", isCapped ? 1.0 : 0.0}};
}

}  // namespace

Gauges AmdThrottling::read(std::string_view table, bool isGraphicsCard) {
  const int version = metricsField<uint8_t>(table, 2) == 1 ? metricsField<uint8_t>(table, 3).value_or(0) : 0;
  if (const auto bits = metricsField<uint64_t>(table, 112); bits && version == 3) {
    constexpr uint64_t kPowerOrCurrent = 0xffff'ffff;
    constexpr uint64_t kHeat = uint64_t{0xffff} << 32U;
    // Some Radeon cards keep this one set at any temperature.
    constexpr uint64_t kHotspot = uint64_t{1} << 36U;
    return throttlingGauges((*bits & (isGraphicsCard ? kHeat & ~kHotspot : kHeat)) != 0,
                            (*bits & kPowerOrCurrent) != 0);
  }
  // All cycles; then those of PROCHOT, the power limit, and the heat of the socket, the regulators and the memory.
  const auto counter = [&](size_t index) {
    return metricsField<uint32_t>(table, (version == 6 ? 32 : 40) + 4 * index);
  };
  if (version < 6 || version > 8 || !counter(0) || !counter(2)) {
    const auto why = failure(std::string(kNotReportedByGpu));
    return {{"gpu_throttled", why}, {"gpu_power_capped", why}};
  }
  Cycles now{.all = *counter(0), .capped = *counter(2)};
  for (const size_t index : {1U, 3U, 4U, 5U}) now.hot += counter(index).value_or(0);
  const auto before = std::exchange(last_, now);
  if (!before || now.all <= before->all) return {};
  // A cycle here and there slows nothing.
  const uint32_t few = (now.all - before->all) / 100;
  return throttlingGauges(now.hot - before->hot > few, now.capped - before->capped > few);
}

}  // namespace inquest
