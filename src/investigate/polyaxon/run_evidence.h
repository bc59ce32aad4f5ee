#pragma once

#include <vector>

#include "bundle/bundle.h"
#include "model/usage.h"
#include "polyaxon/polyaxon_client.h"
#include "polyaxon/run_attempts.h"

// Polyaxon's answers, as the files of one attempt's bundle.
namespace inquest {

struct PolyaxonLogs {
  /// Named as the cluster's own are.
  std::vector<BundledFile> files;
  /// Each with `pod` and `node`.
  JsonArray pods;
  /// Those that Polyaxon replaced within the attempt, whose logs are left out.
  size_t replacedPods = 0;
  std::optional<Instant> lastOutput;
};

PolyaxonLogs logsOfAttempt(const JsonArray& lines, const PolyaxonAttempt& attempt, bool hasOnePod);

/// polyaxon.json
BundledFile polyaxonDocumentOf(const PolyaxonRun& run, const PolyaxonAttempt& attempt, const JsonArray& pods);

/// `node` is empty if the run had several, since the samples do not say whose they are.
Usage usageOfAttempt(const JsonArray& resources, const PolyaxonAttempt& attempt, const std::string& node);

}  // namespace inquest
