#include "execute/by_hand.h"

#include <unistd.h>

#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "execute/capacity/cluster_by_hand.h"
#include "execute/capacity/own_check.h"
#include "execute/capacity/prover.h"
#include "execute/executor.h"
#include "health/gres_gpus.h"
#include "health/node_checker.h"
#include "investigate/live_targets.h"
#include "investigate/site_rules.h"
#include "kubernetes/kubeconfig.h"
#include "os/machine.h"
#include "remedy/attention.h"
#include "store/file_journal.h"

namespace inquest {
namespace {

class Operator {
 public:
  Operator(const ActionRequest& request, const Settings& settings, std::vector<RuleFile> rules, const std::string& node)
      : request_(request),
        settings_(settings),
        slurm_(slurmFor(settings)),
        store_(settings, node),
        checker_(settings, std::move(rules)) {}

  Plan fix() const {
    const auto silences = store_.silences();
    if (request_.force) {
      // The operator's words replace the hook's, so that the hook no longer lifts the drain.
      const auto status = slurm_.lookUp(store_.node());
      const std::string reason = reasonFor(request_.reason);
      const StepKind kind =
          status && status->isOurs() && status->reason != reason ? StepKind::kChangeReason : StepKind::kDrain;
      return withRepair(
          carryOut({kind, store_.node(), reason, "forced: " + request_.reason, store_.node() + "/forced", true}),
          {.scheduler = Scheduler::kSlurm, .node = store_.node(), .summary = request_.reason, .time = currentTime()});
    }
    const auto health = ownCheckWithDeepOf(store_, checker_, settings_);
    if (!health) return refusal(health.error().message);
    for (const CheckResult& result : health->results) {
      if (result.needsAttention() && !isSilenced(result, silences, currentTime()))
        return withRepair(carryOut(drainFor(store_.node(), result)),
                          faultOfCheck(result, store_.node(), Scheduler::kSlurm));
    }
    if (std::ranges::any_of(health->results, &CheckResult::needsAttention))
      return refusal(store_.node() + " has a fault, but is silenced");
    if (!request_.target.starts_with("node/"))
      return refusal(
          fmt::format("{}'s own check shows no fault, and a job's output takes no capacity away", store_.node()));
    if (health->gpusUnread) return refusal("its GPUs could not be read, which is not evidence of a fault");
    return {request_.target, fmt::format("{} passes its check, so there is nothing to fix.", store_.node())};
  }

  Result<Plan> release() const {
    const auto status = slurm_.lookUp(store_.node());
    if (!status) return tl::unexpected(status.error());
    if (!status->isOut) return Plan{request_.target, store_.node() + " is in service, so there is nothing to release."};
    if (!status->isOurs())
      return Plan{request_.target,
                  {},
                  fmt::format("{} is out for a reason that is not inquest's, which is never lifted", store_.node())};
    Step step{StepKind::kResume,          store_.node(), status->reason, "its check passes",
              store_.node() + "/release", request_.force};
    if (request_.force) step.why = "forced: " + request_.reason;
    if (!request_.force) {
      const auto failedDeep = store_.kept(kFailedDeepLook);
      const bool deep = isReasonOfDeepCheck(status->reason) || (failedDeep && failedDeep->time >= status->since);
      const auto health = look(deep, status->since.value_or(Instant::min()));
      if (!health) return refusal(health.error().message);
      const std::string objection = objectionToRelease(*health, deep ? "deep" : "", {}, store_.silences());
      if (!objection.empty()) return refusal(objection);
    }
    Plan plan = carryOut(step);
    if (plan.steps.front().outcome.result == StepResult::kDone) store_.forget(kFailedDeepLook);
    return plan;
  }

 private:
  Result<NodeHealth> look(bool deep, Instant after) const {
    if (!deep) return ownCheckOf(store_, checker_, settings_, after);
    if (store_.node() != settings_.node)
      return failure("a deep check took it out, and one must pass; run this on the node");
    CheckRequest check;
    check.freeGpus = [&](const Json& snapshot) { return unallocatedGpus(snapshot, checker_.slurmConfig(), slurm_); };
    const NodeFiles files = checker_.collect(check);
    if (textAt(snapshotIn(files), "deep_tested_all") == "false")
      return failure("a deep check must pass on every GPU, and some are busy");
    return checker_.grade(files);
  }

  Plan refusal(const std::string& why) const { return {request_.target, {}, why + std::string(kHowToOverrule)}; }

  Plan withRepair(Plan plan, const Fault& fault) const {
    const StepResult drained = standingOf(plan).result;
    if (drained != StepResult::kDone && drained != StepResult::kPlanned) return plan;
    addRepair(fault, {.repairs = request_.repairs, .forcedBecause = request_.reason}, settings_, plan);
    FileJournal journal(settings_);
    if (request_.apply) applyPlanPatiently(plan, {settings_, nullptr, journal, loginName()});
    return plan;
  }

  Plan carryOut(const Step& step) const {
    const Executor executor(settings_, slurm_, store_, loginName());
    std::string remark;
    Plan plan{request_.target, {}, {}, request_.apply};
    plan.steps.push_back(
        {step, slurm_.commandFor(step), request_.apply ? executor.apply(step, remark) : executor.preview(step)});
    return plan;
  }

  const ActionRequest& request_;
  const Settings& settings_;
  SlurmClient slurm_;
  NodeStore store_;
  NodeChecker checker_;
};

template <typename Act>
Result<Plan> operate(const ActionRequest& request, const Settings& settings, const std::string& node, Act act) {
  if (request.evicts || !request.device.empty() || !request.probe.empty())
    return failure("--evict, --device and --probe are for Kubernetes; on Slurm a node is drained whole");
  return loadSiteRules(settings.rules).and_then([&](std::vector<RuleFile> rules) -> Result<Plan> {
    return act(Operator(request, settings, std::move(rules), node));
  });
}

/// The flags say, or else the one scheduler that is in reach. Of two, Slurm is asked first.
bool isOfKubernetes(const std::string& node, const ActionRequest& request, const Settings& settings) {
  if (request.scheduler) return request.scheduler == Scheduler::kKubernetes;
  const KubernetesSettings& cluster = settings.kubernetes;
  if (!cluster.kubeconfig.empty() || !cluster.context.empty()) return true;
  if (!isClusterConfigured(cluster)) return false;
  const SlurmClient slurm(settings, std::chrono::seconds(5));
  return !slurm.isInstalled() || !slurm.lookUp(node);
}

Result<void> checkRequest(const ActionRequest& request, const Settings& settings) {
  if (request.force == request.reason.empty()) return failure("--force and --reason go together");
  if (!isOneOf(request.probe, {"", "pod", "ssm", "ssh"}))
    return failure(fmt::format("--probe: unknown way '{}'; use pod, ssm or ssh", request.probe));
  const RepairSettings& repair = settings.repair;
  if (request.repairs && repair.command.empty() && repair.webhook.url.empty() && !repair.karpenter)
    return failure("--repair needs repair.command, repair.url or repair.karpenter in the settings");
  return {};
}

Result<Plan> fixNode(const std::string& node, const ActionRequest& request, const Settings& settings) {
  if (isOfKubernetes(node, request, settings)) return fixClusterNode(node, request, settings);
  return operate(request, settings, node, [](const Operator& one) { return one.fix(); });
}

Result<Plan> fixRun(const ActionRequest& request, const Settings& settings) {
  const std::string& target = request.target;
  if (!request.device.empty()) return failure("--device is for node/NAME");
  const bool isSlurms = target.starts_with("slurm/");
  if (split(target, '/').size() != 2 || access(target.c_str(), F_OK) == 0)
    return failure(
        fmt::format("'{}' names no node, job or run, and a file proves nothing; write node/NAME, slurm/JOBID, "
                    "run/ID or KIND/NAME",
                    target));
  ReadProgress progress;
  const auto found = investigate(
      {.targets = {target}, .settings = settings, .wantsBundle = !isSlurms, .probe = request.probe}, progress);
  if (!found) return tl::unexpected(found.error());
  if (found->reports.size() > 1) return failure(target + " is an array; name one task, or a node");
  const Report& report = found->reports.front();
  const Verdict& verdict = report.verdict;
  const std::string gist =
      fmt::format("The verdict on {} is {}/{}", target, nameOf(domainOf(verdict.cause)), nameOf(verdict.cause));
  if (domainOf(verdict.cause) > Domain::kPlatform || verdict.node.empty())
    return Plan{target, gist + ", which blames no node, so there is nothing to fix."};
  const auto fixBlamed = [&](const std::string& node) {
    ActionRequest ofNode = request;
    ofNode.scheduler = isSlurms ? Scheduler::kSlurm : report.run.scheduler;
    if (ofNode.scheduler != Scheduler::kSlurm && ofNode.scheduler != Scheduler::kKubernetes)
      ofNode.scheduler = request.scheduler;
    return isOfKubernetes(node, ofNode, settings) ? fixClusterRun(*found, request, settings)
                                                  : fixNode(node, ofNode, settings);
  };
  return nodeOfTarget("node/" + verdict.node).and_then(fixBlamed).map([&](Plan plan) {
    plan.summary = fmt::format("{}, on {}.{}{}", gist, verdict.node, plan.steps.empty() || isSlurms ? "" : " ",
                               plan.steps.empty() || isSlurms ? "" : plan.summary);
    return plan;
  });
}

}  // namespace

Result<Plan> fix(const ActionRequest& request, const Settings& settings) {
  if (const auto checked = checkRequest(request, settings); !checked) return tl::unexpected(checked.error());
  if (!request.target.starts_with("node/")) return fixRun(request, settings);
  return nodeOfTarget(request.target).and_then([&](const std::string& node) {
    return fixNode(node, request, settings);
  });
}

Result<Plan> release(const ActionRequest& request, const Settings& settings) {
  if (const auto checked = checkRequest(request, settings); !checked) return tl::unexpected(checked.error());
  return nodeOfTarget(request.target).and_then([&](const std::string& node) {
    if (isOfKubernetes(node, request, settings)) return releaseClusterNode(node, request, settings);
    return operate(request, settings, node, [](const Operator& one) { return one.release(); });
  });
}

Result<std::string> silenceNode(const std::string& target, const Silence& silence, const Settings& settings) {
  auto node = nodeOfTarget(target);
  if (!node) return node;
  const bool isInCluster = isOfKubernetes(*node, {}, settings);
  if (const SlurmClient slurm = slurmFor(settings); !isInCluster && *node != settings.node && slurm.isInstalled()) {
    if (const auto status = slurm.lookUp(*node); !status) return tl::unexpected(status.error());
  }
  const NodeStore store(settings, *node);
  const std::string detail = describeSilence(*node, silence);
  return (isInCluster ? silenceClusterNode(*node, silence, settings)
                      : store.silence(silence, /*shared=*/*node != settings.node))
      .and_then([&] {
        return store.note({currentTime(), *node, "silence", StepResult::kDone, {}, detail, {}, silence.actor});
      })
      .map([&] { return *node; });
}

FleetStatus fleetStatus(const Settings& settings) {
  FleetStatus status;
  const bool hasCluster = isClusterConfigured(settings.kubernetes);
  if (hasCluster) addClusterStatus(status, settings);
  const SlurmClient slurm = slurmFor(settings);
  const auto fleet = hasCluster && !slurm.isInstalled() ? std::vector<NodeStatus>() : slurm.listNodes();
  if (fleet) {
    std::ranges::copy_if(*fleet, std::back_inserter(status.held), &NodeStatus::countsAsHeld);
  } else {
    status.gaps.push_back({"What is held out", fleet.error().message});
  }
  const auto nodes = NodeStore::nodesIn(settings);
  status.journal = FileJournal(settings).entriesOfRuns();
  if (nodes.empty() && status.journal.empty())
    status.gaps.push_back(
        {"The journal", fmt::format("this user can read none in {} or {}", settings.stateDir, settings.spoolDir)});
  for (const std::string& node : nodes) {
    const NodeStore store(settings, node);
    const std::vector<JournalEntry> journal = store.wholeJournal();
    const JournalEntry* last = nullptr;
    for (const JournalEntry& entry : journal) last = entry.action == "notify" ? last : &entry;
    if (last != nullptr && isOneOf(last->action, {"drain", "cordon", "taint_device"}) &&
        (last->result == StepResult::kObserved || last->result == StepResult::kRefused) &&
        std::ranges::count(status.held, node, &NodeStatus::name) == 0)
      status.wouldHold.push_back(*last);
    status.journal.insert(status.journal.end(), journal.begin(), journal.end());
    for (Silence& silence : store.silencesWithoutDeadline()) status.silences.emplace_back(node, std::move(silence));
  }
  std::ranges::sort(status.journal);
  return status;
}

}  // namespace inquest
