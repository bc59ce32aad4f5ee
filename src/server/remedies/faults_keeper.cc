#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "execute/capacity/prover.h"
#include "execute/capacity/release_plan.h"
#include "health/node_checker.h"
#include "investigate/site_rules.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "remedy/attention.h"
#include "remedy/policy.h"
#include "server/node_reports.h"
#include "server/remedies/fault_memory.h"
#include "server/remedies/faults.h"
#include "server/remedies/server_journal.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

/// The latest revision of each of a node's objects of one kind, unless that is its deletion.
struct StandingObjects {
  std::vector<Json> objects;
  Instant changed;
};

StandingObjects standingOfNode(Site& site, const std::string& kind, const std::string& node) {
  std::map<std::string, Json> byUid;
  StandingObjects standing;
  for (StoredObject& stored : site.store.revisionsBetween(kind, "node/" + node, Instant::max(), Instant::max())) {
    byUid[stored.uid] = std::move(stored.object);
    standing.changed = stored.seen;
  }
  for (auto& [uid, object] : byUid) {
    if (object.is_object()) standing.objects.push_back(std::move(object));
  }
  return standing;
}

Json standingMachine(Site& site, const std::string& node) {
  const std::vector<Json> machines = standingOfNode(site, "Node", node).objects;
  return machines.empty() ? Json() : std::ranges::max(machines, {}, creationOf);
}

/// Those that cannot clear by themselves.
void noteFaultsOfCheck(Site& site, const NodeHealth& health, const Fault& place) {
  std::vector<Fault> faults;
  for (const CheckResult& result : health.results) {
    if (result.grade != Grade::kFault || result.transient) continue;
    faults.push_back(faultOfCheck(result, place.node, place.scheduler));
    faults.back().nodeUid = place.nodeUid;
  }
  dropUnnamedRepeats(faults);
  std::vector<Fault> sighted = faults;
  dateByFirstSighting(site, place.node, "checks", sighted, health.time);
  for (size_t index = 0; index < faults.size(); ++index) {
    // An event that happens again is new evidence.
    noteFault(site, faults[index].time ? faults[index] : sighted[index]);
  }
}

/// By the source that showed it. A pod that has ended has had the last word on its device.
bool isStillShown(Site& site, const Fault& fault) {
  if (firstSightingOf(site, "slices", fault) || firstSightingOf(site, "checks", fault)) return true;
  if (fault.rule == "kubernetes.device_unhealthy")
    return textAt(site.store.run(fault.run).value_or(RunRecord()).summary, "device_health") == "unhealthy";
  return conditionHolds(standingMachine(site, fault.node), "InquestFault");
}

/// What kept its fault in service may have passed: a limit, a silence, a missing right, or a policy to observe.
bool deservesAnotherTurn(const Incident& incident, const PolicySettings& policy) {
  if (incident.state == IncidentState::kRefused) return containsAny(incident.why, {"(limits.", " is silenced"});
  if (incident.state == IncidentState::kObserved) return modeFor(incident, policy) != PolicyMode::kObserve;
  return !incident.plan.steps.empty() && incident.plan.steps.front().outcome.result == StepResult::kFailed;
}

void reopenFaultsInService(Site& site, Scheduler scheduler) {
  constexpr size_t kMostReopened = 100;
  for (const IncidentState state : {IncidentState::kRefused, IncidentState::kObserved, IncidentState::kFailed}) {
    for (const Incident& found : site.incidents.list({.kind = IncidentKind::kFault, .state = state}, kMostReopened)) {
      if (found.scheduler != scheduler || !deservesAnotherTurn(found, site.settings.policy) || !found.fault ||
          !isStillShown(site, *found.fault))
        continue;
      site.incidents.change(found.id, [&](Incident& incident) {
        if (incident.state != state) return;
        incident.state = IncidentState::kOpen;
        incident.plan = {};
        incident.approver.clear();
        incident.due = currentTime();
      });
    }
  }
}

/// Soon after the start, when the faults have been looked at again, and then hourly.
bool isTimeToReopen(std::optional<Instant>& next) {
  if (!next) next = currentTime() + std::chrono::seconds(15);
  if (currentTime() < next) return false;
  next = currentTime() + std::chrono::hours(1);
  return true;
}

void tendSlurmNodes(Site& site, std::map<std::string, Instant>& graded, std::optional<Instant>& reopening) {
  const Settings& settings = site.settings;
  std::vector<std::string> nodes = NodeStore::nodesIn(settings);
  if (nodes.empty()) return;
  const std::vector<NodeStatus> fleet = orThrow(slurmFor(settings).listNodes());
  std::vector<ClusterHold> holds;
  for (const NodeStatus& status : fleet) {
    if (status.countsAsHeld()) holds.push_back({{.node = status.name}, status.since.value_or(Instant())});
  }
  if (noteStandingHolds(site, Scheduler::kSlurm, holds) || isTimeToReopen(reopening))
    reopenFaultsInService(site, Scheduler::kSlurm);
  const NodeChecker checker(settings, orThrow(loadSiteRules(settings.rules)));
  for (const NodeStatus& status : fleet) {
    if (!std::ranges::binary_search(nodes, status.name)) continue;
    const auto look = NodeStore(settings, status.name).kept(kLatestLook);
    if (!look || look->time <= std::max(graded[status.name], currentTime() - std::chrono::minutes(15))) continue;
    noteFaultsOfCheck(site, checker.grade(*look), {.scheduler = Scheduler::kSlurm, .node = status.name});
    graded[status.name] = look->time;
  }
}

}  // namespace

class CapacityKeeper::OfCluster {
 public:
  explicit OfCluster(Site& site)
      : site_(site), prover_(site.prover()), checker_(site.settings, orThrow(loadSiteRules(site.settings.rules))) {
    for (const StoredObject& stored : site.store.standingObjects("Node")) due_[objectName(stored.object)] = {};
  }

  void tend() {
    const Instant now = currentTime();
    for (const std::string& node : site_.store.takeStirredNodes()) due_[node] = {};
    // First, so that a hold's end is known before the node's faults are weighed.
    if (now >= nextCount_) {
      nextCount_ = now + std::chrono::milliseconds(1500);
      site_.attempt("holds", [&] { countHolds(now); });
    }
    for (const auto& [node, time] : std::map(due_)) {
      if (time > now) continue;
      // That stands if looking throws.
      due_[node] = now + std::chrono::seconds(10);
      if (const auto again = lookAt(node, now)) {
        due_[node] = *again;
      } else {
        due_.erase(node);
      }
    }
  }

 private:
  void countHolds(Instant now) {
    auto holds = listHolds(*site_.cluster);
    if (!holds) throw StoreError(holds.error().message);
    for (const ClusterHold& hold : *holds) {
      const auto isSame = [&](const ClusterHold& old) {
        return old.since == hold.since && old.selector == hold.selector;
      };
      if (std::ranges::none_of(holds_, isSame)) due_[hold.fault.node] = {};
    }
    holds_ = std::move(*holds);
    if (noteStandingHolds(site_, Scheduler::kKubernetes, holds_) || isTimeToReopen(reopening_))
      reopenFaultsInService(site_, Scheduler::kKubernetes);
    for (const ClusterHold& hold : holds_) openReleaseIfDue(hold, now);
  }

  /// Gives the time at which it needs another look, even if nothing changes.
  std::optional<Instant> lookAt(const std::string& node, Instant now) {
    const StandingObjects slices = standingOfNode(site_, "ResourceSlice", node);
    // A driver that restarts takes its slices away for a while, which ends no fault.
    if (!slices.objects.empty()) {
      std::vector<Fault> faults = faultsIn(slices, now);
      for (Fault& fault : faults) fault.time.reset();
      dateByFirstSighting(site_, node, "slices", faults, slices.changed);
      for (const Fault& fault : faults) noteFault(site_, fault);
    }
    const Json machine = standingMachine(site_, node);
    if (const auto look = newLookAt(site_, node, machine, graded_[node])) {
      noteFaultsOfCheck(site_, checker_.grade(*look), {.node = node, .nodeUid = objectUid(machine)});
      graded_[node] = look->time;
    }
    std::optional<Instant> again;
    if (const auto fault = prover_.faultOfCondition(machine)) {
      const Duration patience = canClearByItself(*fault) ? kChecksRunning * site_.settings.agent.interval : Duration();
      if (const Instant ripe = fault->time.value_or(Instant()) + patience; patience > Duration() && now < ripe) {
        again = ripe;
      } else {
        noteFault(site_, *fault);
      }
    }
    if (!followDevices(node, slices)) again = std::min(again.value_or(Instant::max()), now + std::chrono::seconds(5));
    return again;
  }

  std::vector<Fault> faultsIn(const StandingObjects& slices, Instant now) const {
    const auto isTainted = [](const Json& slice) {
      return std::ranges::any_of(itemsAt(slice, "spec.devices"), [](const Json& device) {
        return !itemsAt(device, "taints").empty() || !itemsAt(device, "basic.taints").empty();
      });
    };
    return std::ranges::any_of(slices.objects, isTainted) ? prover_.faultsInSlices(slices.objects, now)
                                                          : std::vector<Fault>();
  }

  /// False if a rule is left on the wrong name.
  bool followDevices(const std::string& node, const StandingObjects& slices) {
    const auto isAstray = [&](const ClusterHold& hold) {
      return hold.fault.node == node && newSelectorOf(hold, prover_.devicesIn(slices.objects));
    };
    if (std::ranges::none_of(holds_, isAstray)) return true;
    if (!pausedBy(site_).empty()) return false;
    ServerJournal journal(site_);
    const Acting acting = journal.acting();
    Plan plan{"node/" + node};
    addTaintMoves(orThrow(viewOfNode(node, acting)), plan);
    // Without the right to move it, the journal would fill with failures.
    previewPlan(plan, acting);
    if (standingOf(plan).result == StepResult::kPlanned) applyPlan(plan, acting);
    const StepOutcome standing = standingOf(plan);
    site_.noteState("device rules", standing.result == StepResult::kDone ? "" : standing.detail);
    return false;
  }

  void openReleaseIfDue(const ClusterHold& hold, Instant now) {
    const auto& base = site_.settings.policy.releaseAfter;
    const std::string& node = hold.fault.node;
    const auto passing = base ? passingSince(standingMachine(site_, node), hold) : std::nullopt;
    if (!base || !passing) return;
    const StandingObjects slices = standingOfNode(site_, "ResourceSlice", node);
    const auto bearsOnIt = [&](const Fault& fault) {
      return hold.isOfNode() || isSameHardware(fault.device, hold.fault.device);
    };
    const Instant since = std::max(*passing, slices.changed);
    const auto delay = releaseDelayOf(hold, endedHoldsOf(site_, node, {}), *base);
    if (!delay || now < since + *delay || std::ranges::any_of(faultsIn(slices, now), bearsOnIt)) return;
    const Incident incident =
        incidentOfCapacity(IncidentKind::kRelease, hold.fault, formatRfc3339(hold.since) + formatRfc3339(*passing));
    if (!site_.incidents.find(incident.id)) site_.incidents.open(incident);
  }

  Site& site_;
  const Prover& prover_;
  NodeChecker checker_;
  std::vector<ClusterHold> holds_;
  /// By node: when it is to be looked at, and the time of its agent's last report that was.
  std::map<std::string, Instant> due_;
  std::map<std::string, Instant> graded_;
  Instant nextCount_;
  std::optional<Instant> reopening_;
};

CapacityKeeper::CapacityKeeper(Site& site) : site_(site) {
  if (!site.followsSlurm) return;
  slurm_ = std::jthread([&site](const std::stop_token& stop) {
    std::map<std::string, Instant> graded;
    std::optional<Instant> reopening;
    while (pauseFor(site.settings.serve.interval, stop))
      site.attempt("Slurm's nodes", [&] { tendSlurmNodes(site, graded, reopening); });
  });
}

CapacityKeeper::~CapacityKeeper() = default;

void CapacityKeeper::tend() {
  if (!site_.cluster) return;
  if (!cluster_) cluster_ = std::make_unique<OfCluster>(site_);
  cluster_->tend();
}

}  // namespace inquest
