#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "model/evidence.h"

// What `inquest serve` keeps. docs/state.md gives the stored forms.

namespace inquest {

struct RunRecord {
  /// The UID of the pods' topmost owner, or a name made of a Slurm job's cluster, number and submit time.
  std::string id;
  std::string cluster;
  Scheduler scheduler = Scheduler::kKubernetes;
  std::string space;
  std::string kind;
  std::string name;
  std::string user;
  Instant created;
  /// The owner as last seen, or the job's facts.
  Json root;

  RunState state = RunState::kPending;
  /// When it was found to have ended.
  std::optional<Instant> ended;
  /// 0 until something has gone wrong.
  int revision = 0;
  bool isFinal = false;
  int announcedRevision = 0;
  /// The latest report's `run`, `verdict` and `device_health`.
  Json summary;
  JsonArray volumes;
  uint64_t bytes = 0;

  /// Rises with each run.
  int64_t number = 0;
  /// Rises whenever there is reason to judge it again.
  int64_t stirs = 0;
  bool isTroubled = false;
  // What its owner called it, and what it shares with its repeats.
  std::string project;
  std::string label;
  std::string recipe;
  /// Rises whenever another replica wants it judged in whole.
  int64_t asks = 0;
  int64_t answeredAsks = 0;
};

/// Empty fields match any run.
struct RunQuery {
  std::string name;
  std::string kind;
  std::string space;
  std::string pod;
  std::string user;
  std::string scheduler;
  std::string state;
  std::optional<Instant> since;
  int64_t belowNumber = INT64_MAX;
  std::optional<Instant> until;
  /// A part of its id, name, label, project, user, namespace or verdict's title.
  std::string text;
  std::string project;
  /// A cause or a domain.
  std::string cause;
  std::string node;
  std::string device;
  std::string recipe;
  int64_t leastNumber = 0;
};

/// One writer's recording of a run.
struct StoredPart {
  std::string id;
  std::string run;
  /// Only for one that is read where it was recorded.
  std::string folder;
  /// Who sends it. Empty for one that is read where it was recorded.
  std::string sender;
  /// Shared by the wrappers of one launch that no scheduler knows.
  std::string group;
  Instant start;
  /// How many of its chunks of samples have gone out by remote write.
  size_t exportedChunks = 0;
  /// They are kept only there.
  bool hasMovedSeries = false;
};

struct StoredPod {
  std::string uid;
  std::string run;
  Json pod;
  Json withHealth;
  JsonArray healthChanges;
  bool isGone = false;
};

/// Something that bears on pods, runs or nodes: an event, a claim, a revision of a node or slice, an agent's report.
struct StoredObject {
  std::string kind;
  /// What it is found by: a UID, or "node/NAME", "claim/NAMESPACE/NAME" or "job/ID".
  std::string subject;
  std::string uid;
  /// Tells apart the revisions that are all kept.
  std::string variant;
  Instant seen;
  /// Null marks a deletion.
  Json object;
};

}  // namespace inquest
