#pragma once

#include "record/launch.h"
#include "store/recording/part_writer.h"

namespace inquest {

/// Which run a process belongs to, and its place in it, from what its launcher and scheduler set.
struct RunIdentity {
  /// Set where the variables give the run's id outright.
  std::string id;
  /// Otherwise, for a run of several nodes: the same for each launch of it.
  std::string launchKey;
  std::optional<int> rank;
  std::optional<int> task;
  bool isRestart = false;
  /// It belongs to the run of a wrapper that stands before its launcher.
  bool isNested = false;
  Scheduler scheduler = Scheduler::kNone;
  std::string cluster;
  /// As Slurm shows it, such as "4182_3".
  std::string job;
  std::string space;
  std::string pod;

  bool leads() const { return rank.value_or(task.value_or(0)) == 0; }
};

RunIdentity identityOf(const Launch& launch, bool isWrapper);

struct OpenedPart {
  std::string runId;
  PartWriter writer;
};

/// Joins the run, or starts it. `start` holds the part's other facts.
Result<OpenedPart> openPart(const RunIdentity& identity, JsonObject start, const Settings& settings);

}  // namespace inquest
