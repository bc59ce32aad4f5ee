#pragma once

#include "investigate/gather.h"
#include "investigate/inquiry.h"
#include "store/recording/recording.h"

// A run's series from wherever they are: its recording, Prometheus, and the times in its output.
namespace inquest {

struct HistorySources {
  /// It may have no parts.
  const Recording& recording;
  /// As first judged: it says where and when the run was.
  const Report& report;
  const Settings& settings;
  /// A log with a time on each line, for when no recording has the steps.
  std::string_view timedLog;
  /// False if the report rests on the recording alone.
  bool isScheduled = true;
};

struct TimeRange {
  Instant from;
  Instant to;
};

/// Nothing for a run that never started.
std::optional<TimeRange> lifeOf(const HistorySources& sources, Instant now);

/// Adds to `absent` what Prometheus could not give.
Usage usageOver(const HistorySources& sources, TimeRange range, size_t buckets, std::vector<Absence>& absent);

/// run.json, usage.json and what the parts saved of their nodes, as evidence for one attempt.
std::vector<BundledFile> historyAsEvidence(const HistorySources& sources, int attempt,
                                           std::optional<Scheduler> besideScheduler, Instant now);

/// The same for a Kubernetes workload, whose pods tell the parts their nodes.
void addHistory(Inquiry& inquiry, Recording recording, const Settings& settings, Instant now);

/// Inside a pod, a part knows only the pod's name.
void placeInPods(Recording& recording, std::span<const Allocation> allocation);

/// run.json, whose lines are cited.
std::string runDocumentAsText(JsonObject document, std::optional<Scheduler> besideScheduler, const Report& report);

}  // namespace inquest
