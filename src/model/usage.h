#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "base/time.h"
#include "model/device.h"

// What a run used, over time. docs/recording.md lists the metrics, with their units.
namespace inquest {

/// What a series measures: the run's own processes, a whole device or host that others may share, or a site's query.
enum class Measures : uint8_t { kRun, kDevice, kHost, kSite };
constexpr auto namesOf(Measures /*tag*/) { return std::to_array<std::string_view>({"run", "device", "host", "site"}); }

struct SeriesKey {
  std::string metric;
  Measures scope = Measures::kRun;
  std::string node;
  /// As `deviceKey` gives it.
  std::string device;
  /// -1 for a series that is not one rank's.
  int rank = -1;
  std::string pod;

  auto operator<=>(const SeriesKey&) const = default;
};

/// The samples of one stretch of time, which starts at `time`.
struct Point {
  Instant time;
  float min = 0;
  float max = 0;
  float mean = 0;
  uint32_t count = 0;

  static Point of(Instant time, double value) {
    const auto single = static_cast<float>(value);
    return {time, single, single, single, 1};
  }
  double sum() const { return static_cast<double>(mean) * count; }
  void add(const Point& other) {
    min = count == 0 ? other.min : std::min(min, other.min);
    max = count == 0 ? other.max : std::max(max, other.max);
    mean = static_cast<float>((sum() + other.sum()) / (static_cast<double>(count) + other.count));
    count += other.count;
  }
};

struct Series {
  SeriesKey key;
  /// In the order of time. A stretch with no sample has no point.
  std::vector<Point> points;
};

/// The UUID, else the PCI address, else for a TPU "tpu-N".
inline std::string deviceKey(const Device& device) {
  if (!device.uuid.empty()) return device.uuid;
  return device.pci.empty() ? "tpu-" + std::to_string(device.index.value_or(0)) : device.pci;
}

struct UsedDevice {
  std::string node;
  Device device;
  /// A scheduler or CUDA_VISIBLE_DEVICES gave it to the run, or the run's processes were seen on it. Otherwise the
  /// run could only see it.
  bool isHeld = false;
  /// Those whose processes were seen on it.
  std::vector<int> ranks;

  bool operator==(const UsedDevice&) const = default;
};

/// Something that could not be measured.
struct Absence {
  /// A metric, or "gpu" or "tpu" for all of theirs.
  std::string what;
  std::string why;

  auto operator<=>(const Absence&) const = default;
};

/// A run's series on one grid: every point starts at `from` plus a whole number of `width`.
struct Usage {
  Instant from;
  Instant to;
  Duration width{};
  std::vector<Series> series;
  std::vector<UsedDevice> devices;
  /// By rank, where the program named its pipeline stage.
  std::map<int, int> stages;
};

enum class SlowCause : uint8_t { kData, kCheckpoint, kCompute, kThrottle, kLink, kRank, kImbalance, kUnknown };
constexpr auto namesOf(SlowCause /*tag*/) {
  return std::to_array<std::string_view>({"data_loading", "checkpoint", "compute", "throttled_gpu", "narrowed_link",
                                          "slow_rank", "uneven_work", "unknown"});
}

/// A stretch in which the run was slow, with what coincided. It is evidence, and never a verdict.
struct Slowdown {
  SlowCause cause = SlowCause::kUnknown;
  std::string summary;
  /// The profiler step that would confirm it.
  std::string confirm;
  Instant from;
  Instant to;
  /// The step at `from`.
  std::optional<int64_t> step;
  /// Nothing before, if it was slow from the start.
  std::optional<double> stepSecondsBefore;
  std::optional<double> stepSecondsDuring;
  std::vector<int> ranks;
  std::string node;
  Device device;
};

}  // namespace inquest
