#include <fmt/format.h>

#include "base/text.h"
#include "health/node_checker.h"
#include "investigate/investigator.h"
#include "investigate/live_targets.h"
#include "investigate/site_rules.h"
#include "kubernetes/kubeconfig.h"
#include "os/machine.h"
#include "os/settings_file.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

/// Words the report for a node, where there is no run to speak of.
Investigation aboutNode(Investigation found, bool sawItsState, bool isSlurms) {
  Report& report = found.reports.front();
  Verdict& verdict = report.verdict;
  if (verdict.cause == Cause::kHealthy) {
    verdict.title = "No fault found";
    verdict.summary = sawItsState ? "Nothing that was read of the node shows a fault."
                                  : "Slurm's record of the node shows no fault, and its devices were not read.";
  } else if (isSlurms && sawItsState && isNodeName(verdict.node)) {
    report.actions.insert(report.actions.begin(), {ActionKind::kExclude, verdict.node, "Keep work off " + verdict.node,
                                                   "inquest fix node/" + verdict.node});
  }
  return found;
}

}  // namespace

Result<std::string> nodeOfTarget(const std::string& target) {
  constexpr std::string_view kKind = "node/";
  if (target.starts_with(kKind) && isNodeName(target.substr(kKind.size()))) return target.substr(kKind.size());
  return failure(fmt::format("'{}' names no node; write node/NAME", target));
}

namespace {

Result<Investigation> investigateMachine(const Request& request, const std::string& name, ReadProgress& progress) {
  const auto investigator = Investigator::make(request);
  auto rules = loadSiteRules(request.settings.rules);
  if (!investigator || !rules) return tl::unexpected(investigator ? rules.error() : investigator.error());
  const NodeChecker checker(request.settings, std::move(*rules));
  const bool isHere = name == request.settings.node;
  const auto look = isHere ? checker.collect({}) : NodeStore(request.settings, name).kept(kLatestLook);
  const SlurmClient slurm = slurmFor(request.settings);
  const auto record = slurm.run({"scontrol", "-a", "show", "node", name});
  if (!look && !record)
    return failure(fmt::format("node/{0} is not this machine ({1}), and {2}; for a file, write ./node/{0}", name,
                               request.settings.node, record.error().message));

  Sources sources;
  if (record)
    sources.texts.push_back(
        {.source = "scontrol-node.txt", .text = *record, .author = "scheduler", .isCollected = true});
  if (!look) {
    sources.gaps.push_back({"The state of " + name,
                            "only Slurm's record of it can be read from here; run this on the node", "inquest check"});
    return aboutNode((*investigator)->ofSources(sources, progress), look.has_value(), record.has_value());
  }
  if (!isHere)
    sources.assumptions.push_back(
        fmt::format("The state of {} is from its health check {} ago", name, formatSpan(currentTime() - look->time)));
  const NodeHealth health = checker.grade(*look);
  const bool kernelLogMatters = std::ranges::any_of(
      health.results, [](const CheckResult& result) { return result.check == "kernel_log" && result.cause; });
  for (const CollectedFile& file : look->files) {
    // Old jobs' errors, and faults that a reset has cured, say nothing of the node now.
    if (file.source != kKernelFile || kernelLogMatters)
      sources.texts.push_back(
          {.source = name + "/" + file.source, .text = file.text, .author = "node", .isCollected = true});
  }
  return aboutNode((*investigator)->ofSources(sources, progress), look.has_value(), record.has_value());
}

}  // namespace

Result<Investigation> investigateNode(const Request& request, ReadProgress& progress) {
  const auto node = nodeOfTarget(request.targets.front());
  if (!node) return tl::unexpected(node.error());
  const KubernetesSettings& cluster = request.settings.kubernetes;
  const bool namesCluster = !cluster.kubeconfig.empty() || !cluster.context.empty() || !request.probe.empty();
  if (request.scheduler ? request.scheduler == Scheduler::kKubernetes : namesCluster)
    return investigateClusterNode(request, *node);
  auto found = investigateMachine(request, *node, progress);
  return found || request.scheduler || !isClusterConfigured(cluster) ? found : investigateClusterNode(request, *node);
}

}  // namespace inquest
