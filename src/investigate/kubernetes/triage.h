#pragma once

#include <functional>
#include <memory>

#include "investigate/inquiry.h"
#include "investigate/kubernetes/run_logs.h"

namespace inquest {

/// What a watch or a server knows beyond the cluster's present. All of it is optional.
struct Recollection {
  LogKeeper* logs = nullptr;
  LogBudget budget;
  /// The last measurements of the volumes, which the triage replaces.
  JsonArray* volumes = nullptr;
  /// Adds what the agents knew of the attempt's pods and nodes. False if there is nothing.
  std::function<bool(std::span<const PodRecord>, Inquiry&)> addAgentEvidence;
  /// In place of a search among the namespace's pods.
  std::function<std::vector<Json>(const Json& pod)> earlierPods;
  /// The evidence is collected with more rights than its reader has.
  bool isForOwner = false;
  AttemptChoice choice = AttemptChoice::kTelling;
};

/// Walks the triage order for one run, and stops at the root cause. `objects` must have its nodes; `nodeGaps` say what
/// of them could not be read.
std::unique_ptr<Inquiry> triageWorkload(const Cluster& cluster, const Investigator& investigator,
                                        WorkloadObjects objects, std::vector<Gap> nodeGaps,
                                        const Recollection& recollection, Instant now);

/// The same from the second step on, for a node alone.
std::unique_ptr<Inquiry> triageNode(const Cluster& cluster, const Investigator& investigator, WorkloadObjects objects,
                                    Instant now);

}  // namespace inquest
