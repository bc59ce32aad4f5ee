#include "execute/capacity/capacity.h"

#include "execute/capacity/capacity_steps.h"
#include "execute/capacity/own_check.h"
#include "execute/capacity/prover.h"
#include "investigate/site_rules.h"
#include "os/machine.h"
#include "os/settings_file.h"
#include "remedy/attention.h"
#include "store/incident_json.h"

namespace inquest {
namespace {

std::optional<Fault> faultInOwnCheck(const std::string& node, const Settings& settings) {
  auto rules = loadSiteRules(settings.rules);
  if (!rules || !isNodeName(node)) return std::nullopt;
  const NodeStore store(settings, node);
  const NodeHealth health =
      ownCheckWithDeepOf(store, NodeChecker(settings, std::move(*rules)), settings).value_or(NodeHealth());
  const std::vector<Silence> silences = store.silencesWithoutDeadline();
  for (const CheckResult& result : health.results) {
    if (result.grade == Grade::kFault && !result.transient && !isSilenced(result, silences, currentTime()))
      return faultOfCheck(result, node, Scheduler::kSlurm);
  }
  return std::nullopt;
}

StepOutcome takeClusterStep(const CapacityCall& call) {
  const StepKind kind = call.step.kind;
  if (kind == StepKind::kEvict) return evictGpuPod(call);
  if (kind == StepKind::kRestartPod) return restartDaemonPod(call);
  const auto view = viewOfNode(call.step.node, call.acting);
  if (!view) return {StepResult::kFailed, view.error().message};
  if (kind == StepKind::kCordon) return cordonNode(call, *view);
  const bool lifts = kind == StepKind::kUncordon || kind == StepKind::kUntaintDevice;
  return lifts ? liftHold(call, *view) : taintDevice(call, *view);
}

}  // namespace

std::vector<Fault> provenFaultsIn(const Report& report, const Bundle& bundle, const Settings& settings) {
  const auto prover = Prover::make(settings);
  return prover ? provenFaultsIn(report, bundle, **prover) : std::vector<Fault>();
}

std::vector<Fault> provenFaultsIn(const Report& report, const Bundle& bundle, const Prover& prover) {
  if (bundle.isAnonymized) return {};
  std::vector<Fault> faults = prover.faultsIn(bundle.artifacts, bundle.now);
  for (Fault& fault : faults) {
    if (!fault.time) fault.time = report.run.end;
    fault.run = report.run.uid.empty() ? report.run.id : report.run.uid;
    fault.revision = fault.run.empty() ? 0 : report.verdict.revision;
  }
  return faults;
}

std::optional<Fault> provenFaultOf(const Report& report, const Bundle& bundle, const Acting& acting) {
  const Verdict& verdict = report.verdict;
  if (domainOf(verdict.cause) > Domain::kPlatform || verdict.node.empty()) return std::nullopt;
  if (report.run.scheduler == Scheduler::kSlurm) {
    auto fault = faultInOwnCheck(verdict.node, acting.settings);
    if (fault) {
      fault->run = report.run.uid.empty() ? report.run.id : report.run.uid;
      fault->revision = verdict.revision;
    }
    return fault;
  }
  for (Fault& fault : provenFaultsIn(report, bundle, acting.settings)) {
    const bool isOfOtherDevice =
        fault.device.known() && verdict.device.known() && !isSameHardware(fault.device, verdict.device);
    if (fault.node == verdict.node && domainOf(fault.cause) == domainOf(verdict.cause) && !isOfOtherDevice)
      return std::move(fault);
  }
  return std::nullopt;
}

bool CapacityCall::wasJournaled(StepResult result, Duration within) const {
  return std::ranges::any_of(acting.journal.since(currentTime() - within), [&](const JournalEntry& entry) {
    return entry.key == step.key && entry.result == result;
  });
}

StepOutcome takeCapacityStep(const Step& step, Plan& /*plan*/, const Acting& acting, Pass pass) {
  const Fault fault = faultOf(valueAt(step.data, "fault"));
  const CapacityCall call{step, fault, acting, pass};
  if (step.kind == StepKind::kRepair || step.kind == StepKind::kReplaceNode) return repairMachine(call);
  if (acting.cluster == nullptr) return {StepResult::kFailed, "no Kubernetes cluster is in reach"};
  StepOutcome outcome = takeClusterStep(call);
  // An outage passes, and the fault must not be left in service by it.
  if (outcome.result == StepResult::kFailed && !acting.incident.empty() && pass != Pass::kPreview &&
      !acting.cluster->api.getPath("/version"))
    outcome.result = StepResult::kWaiting;
  return outcome;
}

}  // namespace inquest
