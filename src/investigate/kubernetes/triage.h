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

/// Adds what the API's past has of the pods, and their nodes. Gives what could not be read of those.
std::vector<Gap> addNodesAndPast(const Cluster& cluster, WorkloadObjects& objects);

/// The last attempt that ended is judged, unless a later one has got further.
bool supersedes(const Report& current, const Report& earlier);
/// For a look's `other_attempts`; empty if it did not fail.
JsonArray asOtherAttempt(const Report& other, std::string_view which);

/// Walks the triage order for one run, and stops at the root cause. `objects` must have its nodes; `nodeGaps` say what
/// of them could not be read.
std::unique_ptr<Inquiry> triageWorkload(const Cluster& cluster, const Investigator& investigator,
                                        WorkloadObjects objects, std::vector<Gap> nodeGaps,
                                        const Recollection& recollection, Instant now);

/// The same from the second step on, for a node alone.
std::unique_ptr<Inquiry> triageNode(const Cluster& cluster, const Investigator& investigator, WorkloadObjects objects,
                                    Instant now);

}  // namespace inquest
