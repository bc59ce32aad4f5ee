#include "fleet/fleet_report.h"

#include "fleet/losses.h"
#include "fleet/suspects.h"
#include "readers/document.h"

namespace inquest {
namespace {

void markOnMap(const Json& suspects, FleetFacts& facts) {
  for (const Json& suspect : itemsAt(suspects, "suspects"))
    facts.nodes[textAt(suspect, "node")].note(Condition::kSuspect, "Runs fail here more often than elsewhere");
  for (const Json& suspect : itemsAt(suspects, "devices")) {
    MappedNode& node = facts.nodes[textAt(suspect, "node")];
    node.note(Condition::kSuspect, "Runs fail on one of its devices more often than elsewhere");
    node.noteDevice(textAt(suspect, "device"), Condition::kSuspect);
  }
  for (const HeldCapacity& held : facts.held) {
    MappedNode& node = facts.nodes[held.node];
    node.note(held.device.empty() ? Condition::kHeld : Condition::kFault, held.reason);
    if (!held.device.empty()) node.noteDevice(held.device, Condition::kHeld);
  }
}

JsonArray mapAsJson(const std::map<std::string, MappedNode>& nodes) {
  const auto device = [](const auto& entry) {
    return JsonObject{{"device", entry.first}, {"health", nameOf(entry.second)}};
  };
  return jsonArray(nodes, [&](const auto& entry) {
    return JsonObject{{"node", entry.first},
                      {"health", nameOf(entry.second.condition)},
                      {"why", orNull(entry.second.why)},
                      {"devices", jsonArray(entry.second.devices, device)}};
  });
}

}  // namespace

JsonObject fleetReport(std::span<const PastAttempt> attempts, FleetFacts facts, std::string_view source, Instant from,
                       Instant to) {
  constexpr size_t kMostIdleRuns = 50;
  for (const PastAttempt& attempt : attempts) {
    for (const std::string& node : attempt.nodes) facts.nodes[node];
    for (const PlacedDevice& held : attempt.devices) facts.nodes[held.node].noteDevice(held.uuid, Condition::kUnknown);
  }
  const Json suspects = findSuspects(attempts, source);
  markOnMap(suspects, facts);
  JsonObject report{
      {"schema", "inquest.fleet/v1"}, {"source", source}, {"from", formatRfc3339(from)}, {"to", formatRfc3339(to)}};
  for (const auto& field : lossesOf(attempts, from, to)) report.insert(field);
  int64_t idleNow = 0;
  for (const IdleRun& run : facts.idleRuns) idleNow += run.idleGpus;
  report["idle"].as_object()["gpus_now"] = facts.idleRuns.empty() ? Json() : Json(idleNow);
  std::erase_if(facts.idleRuns, [](const IdleRun& run) { return run.idleGpus == 0; });
  std::ranges::stable_sort(facts.idleRuns, std::ranges::greater(), &IdleRun::idleGpus);
  facts.idleRuns.resize(std::min(facts.idleRuns.size(), kMostIdleRuns));
  report["idle"].as_object()["runs"] = jsonArray(facts.idleRuns, [](const IdleRun& run) {
    return JsonObject{{"run", run.run},
                      {"label", run.label},
                      {"team", orNull(run.team)},
                      {"idle_gpus", run.idleGpus},
                      {"measured_gpus", run.measuredGpus}};
  });
  report["time_to_detect"] = timesAsJson(std::move(facts.detections));
  report["time_to_restart"] = timesAsJson(restartTimesOf(attempts));
  report["time_to_recover"] = timesAsJson(std::move(facts.recoveries));
  report["held"] = jsonArray(facts.held, [](const HeldCapacity& held) {
    return JsonObject{
        {"node", held.node}, {"device", orNull(held.device)}, {"reason", held.reason}, {"since", orNull(held.since)}};
  });
  for (const std::string_view list : {"suspects", "devices", "drivers", "leads", "notes"})
    report[list] = suspects.at(list);
  report["nodes"] = mapAsJson(facts.nodes);
  report["gaps"] =
      jsonArray(facts.gaps, [](const Gap& gap) { return JsonObject{{"what", gap.what}, {"why", gap.why}}; });
  return report;
}

}  // namespace inquest
