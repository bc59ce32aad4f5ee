#include "execute/fleet_facts.h"

#include "execute/capacity/holds.h"
#include "kubernetes/kubeconfig.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "model/usage.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

Condition conditionOfGrade(Grade grade) {
  if (grade == Grade::kFault) return Condition::kFault;
  return grade == Grade::kPass ? Condition::kHealthy : Condition::kWarning;
}

}  // namespace

void addSlurmNodes(FleetFacts& facts, const Settings& settings) {
  const auto nodes = slurmFor(settings).listNodes();
  if (!nodes) facts.gaps.push_back({"Slurm's nodes", nodes.error().message});
  for (const NodeStatus& node : nodes.value_or(std::vector<NodeStatus>())) {
    facts.nodes[node.name].note(node.isOut ? Condition::kOut : Condition::kUnknown, node.reason);
    if (node.countsAsHeld()) facts.held.push_back({node.name, {}, node.reason, node.since});
  }
}

void addClusterNode(FleetFacts& facts, const Json& node) {
  const Json& fault = conditionOf(node, "InquestFault");
  if (!isMeantForGpus(node) && acceleratorCapacityOf(node) == 0 && fault.is_null()) return;
  MappedNode& mapped = facts.nodes[objectName(node)];
  if (textAt(fault, "status") == "False") mapped.note(Condition::kHealthy, {});
  if (textAt(fault, "status") == "True") mapped.note(Condition::kFault, textAt(fault, "message"));
  if (!conditionHolds(node, "Ready")) mapped.note(Condition::kOut, "It is not Ready");
  if (textAt(node, "spec.unschedulable") == "true") mapped.note(Condition::kOut, "It is cordoned");
}

void addClusterHolds(FleetFacts& facts, const Cluster& cluster) {
  const auto holds = listHolds(cluster);
  if (!holds) facts.gaps.push_back({"What is held out of Kubernetes", holds.error().message});
  for (const ClusterHold& hold : holds.value_or(std::vector<ClusterHold>()))
    facts.held.push_back(
        {hold.fault.node, hold.isOfNode() ? "" : identityOf(hold.fault.device), hold.fault.summary, hold.since});
}

void addAgentsWord(FleetFacts& facts, const std::string& node, const NodeState& state) {
  MappedNode& mapped = facts.nodes[node];
  mapped.note(Condition::kHealthy, {});
  for (const Concern& concern : state.concerns) mapped.note(conditionOfGrade(concern.grade), concern.summary);
  for (const DeviceState& gpu : state.devices) mapped.noteDevice(deviceKey(gpu.device), conditionOfGrade(gpu.grade));
}

FleetFacts fleetFactsInReach(const Settings& settings) {
  FleetFacts facts;
  if (slurmFor(settings).isInstalled()) addSlurmNodes(facts, settings);
  if (!isClusterConfigured(settings.kubernetes)) return facts;
  const auto cluster = Cluster::open(settings.kubernetes);
  if (!cluster) {
    facts.gaps.push_back({"The nodes of Kubernetes", cluster.error().message});
    return facts;
  }
  const auto listed = (*cluster)->api.list({nodesResource()}, {}, [&](const Json& node) {
    addClusterNode(facts, node);
    return false;
  });
  if (!listed) facts.gaps.push_back({"The nodes of Kubernetes", listed.error().message});
  addClusterHolds(facts, **cluster);
  return facts;
}

}  // namespace inquest
