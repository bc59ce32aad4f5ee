#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/cause.h"

// A fleet's past. docs/suspects.md gives an attempt's JSON form. An empty text is an unknown value.
namespace inquest {

/// Whatever says nothing of the hardware or the program, such as a preemption or a time limit, counts as cancelled.
enum class Ending : uint8_t { kSucceeded, kFailed, kCancelled };
constexpr auto namesOf(Ending /*tag*/) { return std::to_array<std::string_view>({"succeeded", "failed", "cancelled"}); }

/// What a failure's evidence suggests.
enum class Symptom : uint8_t { kApplication, kDevice, kUnknown };
constexpr auto namesOf(Symptom /*tag*/) {
  return std::to_array<std::string_view>({"application", "device", "unknown"});
}

struct PlacedDevice {
  std::string node;
  std::string uuid;

  auto operator<=>(const PlacedDevice&) const = default;
};

struct PastAttempt {
  std::string run;
  int number = 0;
  std::string recipe;
  std::string driver;
  /// The first hosts rank 0.
  std::vector<std::string> nodes;
  std::vector<PlacedDevice> devices;
  Instant start;
  Instant end;
  Ending outcome = Ending::kSucceeded;
  /// Nothing if nobody read its evidence.
  std::optional<Symptom> symptom;
  std::optional<Cause> cause;
  std::string suspectNode;
  std::string suspectDevice;
  /// The same for failures that look alike.
  std::string signature;
  /// A namespace, an account or a user.
  std::string team;
  /// In all.
  std::optional<int64_t> gpus;
  /// The share of its time whose work no checkpoint holds.
  std::optional<double> unsavedShare;
  /// The share of its GPUs' measured time in which they did nothing.
  std::optional<double> idleShare;

  /// The one that its evidence names, or the only one that it had.
  const std::string& nodeToBlame() const {
    return suspectNode.empty() && nodes.size() == 1 ? nodes.front() : suspectNode;
  }
  bool failed() const { return outcome == Ending::kFailed; }
  /// It failed, and its evidence does not pin that on the program.
  bool mayBeHardware() const { return failed() && symptom != Symptom::kApplication; }
};

/// What other runs say of one failure.
struct Precedents {
  /// "GPU" or "node".
  std::string place;
  /// With its own.
  int64_t recipesFailedThere = 0;
  int64_t otherNodesFailedAlike = 0;
};

}  // namespace inquest
