#pragma once

#include "bundle/bundle.h"
#include "model/health.h"
#include "server/site.h"

// What agents and hooks have sent.

namespace inquest {

constexpr const char* kReportsFolder = "reports/";

/// Returns once the report is stored. A repeat of an id changes nothing. It fails for a report that is not one.
Result<void> storeNodeReport(Site& site, const std::string& node, const std::string& id, const Json& report);

/// The look at the node that says most about a failure at `moment`, cut to what the run's owner may see. `machine` is
/// the node's Kubernetes object, if it has one.
std::vector<BundledFile> agentsLookAt(Site& site, const std::string& node, const Json& machine, Instant start,
                                      Instant moment);
/// The latest whole look at that machine, if it is later than `after`.
std::optional<NodeFiles> newLookAt(Site& site, const std::string& node, const Json& machine, Instant after);
/// What the epilog saved there of a Slurm job's attempt.
std::vector<BundledFile> hooksShareOf(Site& site, const std::string& job, const std::string& node, Instant start,
                                      Instant end);

}  // namespace inquest
