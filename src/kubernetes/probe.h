#pragma once

#include <string>
#include <vector>

#include "kubernetes/api_client.h"
#include "model/health.h"

namespace inquest {

struct ProbeOutcome {
  /// What the script printed.
  std::string output;
  /// For a pod: whether a GPU was asked for, and what its container printed or why it did not start.
  bool askedForGpu = false;
  std::string gpuOutput;
  std::string gpuProblem;
};

/// A POSIX script that only reads. It runs on the node, or in a pod that has the node's root at /host.
std::string_view probeScript();
/// Its output as files that the readers know, and its findings on the daemon, the tool and the log, as a look lists
/// them.
struct ProbedNode {
  std::vector<CollectedFile> files;
  JsonObject facts;
};
Result<ProbedNode> parseProbeOutput(const ProbeOutcome& outcome, const std::string& node);

/// `space` takes the pod, unless the settings name another. The pod is removed however this process ends.
Result<ProbeOutcome> probeByPod(const ApiClient& api, const Json& node, const std::string& space,
                                const Settings& settings);
Result<ProbeOutcome> probeBySsm(const Json& node, const Settings& settings);
Result<ProbeOutcome> probeBySsh(const Json& node, const Settings& settings);

}  // namespace inquest
