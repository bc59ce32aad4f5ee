#include "server/fleet/fleet_views.h"

#include <fmt/format.h>

#include "base/text.h"
#include "execute/fleet_facts.h"
#include "fleet/suspects.h"
#include "os/machine.h"
#include "readers/attempts/attempt_lines.h"
#include "readers/document.h"
#include "server/fleet/idle_runs.h"
#include "server/replies.h"
#include "store/history.h"

namespace inquest {
namespace {

constexpr size_t kMostAttemptsWeighed = 250'000;
constexpr std::string_view kServersSource = "server";

void addTimesOfIncidents(Site& site, Instant from, FleetFacts& facts) {
  // In pages, since each incident comes with its whole plan.
  constexpr size_t kMostIncidents = 5000;
  constexpr size_t kIncidentsOfPage = 50;
  IncidentQuery query{.kind = IncidentKind::kFailure, .since = from};
  for (size_t read = 0; read < kMostIncidents; read += kIncidentsOfPage) {
    const std::vector<Incident> page = site.incidents.list(query, kIncidentsOfPage);
    for (const Incident& incident : page) {
      if (incident.attempt && incident.attempt->end)
        facts.detections.push_back(std::max(incident.opened - *incident.attempt->end, Duration()));
      if (incident.recovery && incident.recovery->outcome == RecoveryOutcome::kRecovered && incident.recovery->timeLost)
        facts.recoveries.push_back(*incident.recovery->timeLost);
    }
    if (page.size() < kIncidentsOfPage) break;
    query.belowNumber = page.back().number;
  }
}

FleetFacts factsOfSite(Site& site, Instant from) {
  FleetFacts facts{.idleRuns = idleRunsOf(site)};
  std::set<std::string> members;
  for (const StoredObject& stored : site.store.standingObjects("Node")) {
    members.insert(textAt(stored.object, "metadata.name"));
    addClusterNode(facts, stored.object);
  }
  if (site.cluster) {
    static_cast<void>(site.cluster->discovery.load());
    addClusterHolds(facts, *site.cluster);
  }
  if (site.followsSlurm) addSlurmNodes(facts, site.settings);
  for (const StoredObject& stored : site.store.standingObjects("NodeState")) {
    // An agent's last word outlasts its node.
    if (members.empty() || members.contains(stored.uid) || facts.nodes.contains(stored.uid))
      addAgentsWord(facts, stored.uid, nodeStateOf(stored.object));
  }
  addTimesOfIncidents(site, from, facts);
  return facts;
}

}  // namespace

HttpReply FleetViews::answer(const std::string& what, const Query& query) {
  const bool isOfFleet = what == "fleet";
  if (auto refused = isOfFleet ? refuseOtherParameters(query, {"since"})
                               : refuseOtherParameters(query, {"since", "recipe", "node", "device", "driver"}))
    return *refused;
  const Instant now = currentTime();
  auto from = query.contains("since") ? instantAt(Json(fieldOf(query, "since")), "")
                                      : now - std::chrono::days(isOfFleet ? 7 : 30);
  if (!from) return refusal(400, "since must be a time such as 2026-03-14T03:00:00Z");
  if (query.size() - query.count("since") - query.count("token") > 1)
    return refusal(400, "name only one of recipe, node, device and driver");
  const std::unique_lock turn(turn_, std::chrono::seconds(20));
  if (!turn) return refusal(429, "others are being weighed; ask again later");
  std::vector<PastAttempt> attempts = site_.attempts.since(*from, kMostAttemptsWeighed);
  const bool isCut = attempts.size() == kMostAttemptsWeighed;
  if (isCut) from = attempts.back().end;
  dropRepeatedAttempts(attempts);
  for (const std::string_view name : namesOf(Facet())) {
    if (!query.contains(name)) continue;
    const auto counts = countsFor(attempts, enumNamed<Facet>(name).value_or(Facet()), fieldOf(query, name));
    return counts ? jsonReply(*counts) : refusal(404, counts.error().message);
  }
  JsonObject body = isOfFleet ? fleetReport(attempts, factsOfSite(site_, *from), kServersSource, *from, now)
                              : findSuspects(attempts, kServersSource);
  if (isCut)
    body["notes"].as_array().emplace_back(fmt::format("Only the latest {} attempts are weighed, back to {}.",
                                                      withThousands(kMostAttemptsWeighed), formatDate(*from)));
  return packedReply(body);
}

}  // namespace inquest
