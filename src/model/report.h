#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/device.h"
#include "model/evidence.h"

// What a diagnosis concludes. docs/report.md describes each field; an empty string is an unknown value.

namespace inquest {

enum class Confidence : uint8_t { kConfirmed, kLikely, kPossible };
constexpr auto namesOf(Confidence /*tag*/) {
  return std::to_array<std::string_view>({"confirmed", "likely", "possible"});
}

struct Run {
  std::optional<Scheduler> scheduler;
  std::string cluster;
  std::string id;
  /// The name under which a server records it.
  std::string uid;
  std::string space;
  std::string user;
  std::string image;
  std::string modelRevision;
  std::optional<int> attempt;
  std::optional<Instant> start;
  std::optional<Instant> end;
  std::optional<int64_t> firstStep;
  std::optional<int64_t> lastStep;
  std::optional<double> stepsEpoch;
  std::optional<double> lastLoss;
  std::optional<double> stepSeconds;
  std::optional<Checkpoint> checkpoint;
  RunState state = RunState::kUnknown;
};

struct Verdict {
  Cause cause = Cause::kHealthy;
  Confidence confidence = Confidence::kPossible;
  std::string title;
  std::string summary;
  std::string explanation;
  std::optional<Instant> time;
  std::string rule;
  std::optional<int> rank;
  std::vector<int> ranks;
  std::string node;
  std::string pod;
  Device device;
  Citation at;
  std::optional<ExceptionDetail> exception;
  int revision = 1;
  bool isFinal = true;
};

inline bool isNetworkSymptom(const Verdict& verdict) {
  return verdict.rule.starts_with("nccl.") || verdict.cause == Cause::kNetworkConfig ||
         verdict.cause == Cause::kNetworkFabric || verdict.cause == Cause::kCollectiveTimeout;
}

struct Allocation {
  std::string node;
  std::string pod;
  std::vector<int> ranks;
  std::vector<Device> devices;
};

struct Report {
  Run run;
  Verdict verdict;
  DeviceHealth deviceHealth = DeviceHealth::kUnknown;
  std::vector<Allocation> allocation;
  std::vector<TimelineEntry> timeline;
  std::vector<Finding> findings;
  std::vector<Note> ruledOut;
  std::vector<Note> advisories;
  std::vector<std::string> assumptions;
  std::vector<Gap> gaps;
  std::vector<Action> actions;
  std::vector<TriageStep> steps;
  std::vector<Slowdown> slowdowns;
};

/// A row of `inquest runs`.
struct ListedRun {
  std::string name;
  std::string schedulerState;
  Report report;
};

}  // namespace inquest
