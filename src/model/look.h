#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/remarks.h"

namespace inquest {

constexpr std::string_view kLookSchema = "inquest.look/v1";
constexpr std::string_view kLookFile = "look.json";

/// What inquest found out by looking at a live run, beside the objects and logs that it fetched.
struct Look {
  Instant time;
  /// If it is set, all the Kubernetes objects in the evidence are this run's.
  std::string runId;
  std::string runUid;
  std::string cluster;
  /// How many attempts came before those in the evidence.
  int earlierAttempts = 0;
  int revision = 1;
  bool isFinal = true;

  Duration stallAfter{};
  Duration waitAfter{};
  /// For output without times: since when its last step has been seen unchanged.
  std::optional<Instant> quietSince;
  /// Of any line in any log.
  std::optional<Instant> lastOutput;

  std::vector<TriageStep> steps;
  /// Why an empty field of device health means nothing on this cluster.
  std::string whyNoHealth;
  /// Empty if the nodes were probed, or cannot be.
  std::string probeCommand;
  std::vector<Finding> findings;
  std::vector<Note> advisories;
  std::vector<Action> actions;
  /// How the run's place differs from its last, which matters beside a network error.
  std::optional<Note> moved;
};

}  // namespace inquest
