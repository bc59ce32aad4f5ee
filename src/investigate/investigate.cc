#include "investigate/investigate.h"

#include <unistd.h>

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/investigator.h"
#include "investigate/live_targets.h"
#include "kubernetes/kubeconfig.h"
#include "polyaxon/run_name.h"

namespace inquest {
namespace {

enum class TargetKind : uint8_t { kPath, kSlurm, kNode, kRun, kWorkload, kPolyaxon };

/// A folder named slurm is common, so a file in it is still a file. A kind that only the cluster knows yields to one
/// too.
TargetKind kindOfTarget(const std::string& target, const Settings& settings) {
  const auto parts = split(target, '/');
  if (target.starts_with("polyaxon/") && (parsePolyaxonTarget(target) || access("polyaxon", F_OK) != 0))
    return TargetKind::kPolyaxon;
  if (parts.size() != 2 || parts[1].empty() || parts[0].empty() || !isAlpha(parts[0].front())) return TargetKind::kPath;
  if (parts[0] == "node") return TargetKind::kNode;
  if (parts[0] == "run") return TargetKind::kRun;
  if (isOneOf(parts[0], {"pod", "job"})) return TargetKind::kWorkload;
  if (parts[0] == "slurm") {
    const bool isJob = parts[1] == "last" || parts[1].find_first_not_of("0123456789_") == std::string_view::npos;
    return !isJob && access(target.c_str(), F_OK) == 0 ? TargetKind::kPath : TargetKind::kSlurm;
  }
  // A mistyped name in a folder that exists is no reason to call a cluster.
  const bool isInReach = isClusterConfigured(settings.kubernetes) || !settings.server.url.empty();
  return isInReach && access(std::string(parts[0]).c_str(), F_OK) != 0 ? TargetKind::kWorkload : TargetKind::kPath;
}

Result<TargetKind> kindOfRequest(const Request& request) {
  if (!request.selector.empty()) {
    if (!request.targets.empty()) return failure("--selector stands in place of a target");
    return TargetKind::kWorkload;
  }
  for (const std::string& target : request.targets) {
    if (kindOfTarget(target, request.settings) != TargetKind::kPath && request.targets.size() > 1)
      return failure(
          fmt::format("{0} must be the only target; add a job's files with --log, or for a file write ./{0}", target));
  }
  return request.targets.empty() ? TargetKind::kSlurm : kindOfTarget(request.targets.front(), request.settings);
}

Result<void> checkFlags(const Request& request, TargetKind kind) {
  if (kind != TargetKind::kSlurm &&
      (!request.logs.empty() || (request.attempt && kind != TargetKind::kRun && kind != TargetKind::kPolyaxon) ||
       request.probe == "srun"))
    return failure("--log, --attempt and --probe srun are for slurm/JOBID, and --attempt also for run/ID and Polyaxon");
  if (kind != TargetKind::kWorkload && kind != TargetKind::kNode && !isOneOf(request.probe, {"", "srun"}))
    return failure(fmt::format("--probe {} is for a pod, a workload or a node of Kubernetes", request.probe));
  if (request.memory != nullptr && kind != TargetKind::kSlurm && kind != TargetKind::kWorkload)
    return failure("--watch is for a Slurm job, or a pod or a workload of Kubernetes");
  if (request.memory != nullptr && !request.probe.empty())
    return failure("--watch would probe at every look; use one or the other");
  return {};
}

Result<Investigation> investigateFiles(const Request& request, ReadProgress& progress) {
  auto stored = request.targets.size() == 1 ? readBundle(request.targets.front()) : std::nullopt;
  if (!stored) return tl::unexpected(stored.error());
  const bool isStored = stored->has_value();
  const bool hasOwnRules = isStored && !(*stored)->ruleFiles.empty();
  const auto investigator = Investigator::make(request, std::move(*stored));
  if (!investigator) return tl::unexpected(investigator.error());
  return isStored ? (*investigator)->ofStoredBundle(hasOwnRules) : (*investigator)->ofFiles(progress);
}

/// The server has more than the scheduler, unless the request needs the live run. Its absence costs only what it knew.
Result<Investigation> investigateRun(const Request& request, TargetKind kind, ReadProgress& progress) {
  const bool needsLiveRun = request.memory != nullptr || !request.probe.empty() || !request.logs.empty() ||
                            request.attempt || request.choice != AttemptChoice::kTelling;
  const bool asksServer = !request.settings.server.url.empty() && !request.targets.empty() && !needsLiveRun;
  auto recorded = asksServer || kind == TargetKind::kRun ? investigateRecord(request) : std::nullopt;
  if (recorded && *recorded) return std::move(**recorded);
  if (kind == TargetKind::kRun) {
    if (!recorded) return tl::unexpected(recorded.error());
    return failure(fmt::format("{0}: {1}; for a file, write ./{0}", request.targets.front(),
                               request.settings.server.url.empty()
                                   ? "this machine has no such record, and --server names no server"
                                   : "the server has no such run that you may see"));
  }
  auto live = kind == TargetKind::kSlurm ? investigateSlurmJob(request, progress) : investigateWorkload(request);
  if (recorded) return live;
  if (!live) return failure(fmt::format("{}; and {}", recorded.error().message, live.error().message));
  live->gaps.push_back({"What the server recorded", recorded.error().message, {}});
  return live;
}

}  // namespace

Result<Investigation> investigate(const Request& request, ReadProgress& progress) {
  const auto kind = kindOfRequest(request);
  if (!kind) return tl::unexpected(kind.error());
  if (const auto checked = checkFlags(request, *kind); !checked) return tl::unexpected(checked.error());
  if (*kind == TargetKind::kPath) return investigateFiles(request, progress);
  if (*kind == TargetKind::kPolyaxon) return investigatePolyaxonRun(request);
  return *kind == TargetKind::kNode ? investigateNode(request, progress) : investigateRun(request, *kind, progress);
}

}  // namespace inquest
