#include <set>

#include "execute/capacity/capacity_steps.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "store/node_store.h"
#include "store/state_json.h"

namespace inquest {
namespace {

struct FleetCount {
  std::vector<PoolMember> members;
  std::vector<Instant> holdsMade;
};

ApiResult<FleetCount> countFleet(const Cluster& cluster, const std::string& ownNode) {
  auto published = countPublishedGpus(cluster);
  if (!published) return tl::unexpected(published.error());
  FleetCount count;
  std::set<std::string> seen;
  const auto countNode = [&](const Json& node) {
    const std::string name = objectName(node);
    if (!seen.insert(name).second) return false;
    const auto devices = static_cast<size_t>(std::max((*published)[name], acceleratorCapacityOf(node)));
    if (devices > 0 || isMeantForGpus(node) || name == ownNode || holdOn(node))
      count.members.push_back({name, poolOfNode(node), devices});
    for (const EndedHold& ended : releasesOn(node)) count.holdsMade.push_back(ended.since);
    return false;
  };
  return cluster.api.list({nodesResource()}, {}, countNode).map([&](const ApiList&) { return std::move(count); });
}

}  // namespace

Result<std::string> limitAgainstHold(const ClusterHold& wanted, const Acting& acting) {
  auto others = listHolds(*acting.cluster);
  if (!others) return failure(others.error().message);
  auto count = countFleet(*acting.cluster, wanted.fault.node);
  if (!count) return failure(count.error().message);
  std::erase_if(*others, [&](const ClusterHold& hold) {
    return hold.fault.node == wanted.fault.node && hold.rule == wanted.rule;
  });
  if (auto full = capAgainst(wanted, *others, count->members, acting.settings.limits)) return std::move(*full);
  for (const ClusterHold& hold : *others) count->holdsMade.push_back(hold.since);
  const Instant now = currentTime();
  return paceAgainst(count->holdsMade, acting.journal.since(now - std::chrono::hours(1)), acting.settings.limits, now)
      .value_or("");
}

std::vector<Silence> silencesOfNode(const std::string& name, const Json& node, const Settings& settings) {
  std::vector<Silence> silences = NodeStore(settings, name).silencesWithoutDeadline();
  std::ranges::copy(silencesOf(parseJson(entryAt(node, "metadata.annotations", kSilencesAnnotation))),
                    std::back_inserter(silences));
  return silences;
}

}  // namespace inquest
