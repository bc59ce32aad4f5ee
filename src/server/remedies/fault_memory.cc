#include "server/remedies/fault_memory.h"

#include <fmt/format.h>

#include "os/machine.h"
#include "readers/document.h"

namespace inquest {
namespace {

std::string cursorOfHolds(Scheduler scheduler) { return fmt::format("holds of {}", nameOf(scheduler)); }
std::string cursorOfEndedHolds(const std::string& node) { return "ended holds of " + node; }
std::string cursorOfSightings(const std::string& node, std::string_view source) {
  return fmt::format("faults of {} in {}", node, source);
}
std::string sightingKeyOf(const Fault& fault) { return fault.rule + "/" + identityOf(fault.device); }

bool isEndAmong(const EndedHold& hold, std::span<const EndedHold> known) {
  return std::ranges::any_of(known, [&](const EndedHold& other) {
    return other.wasOfNode == hold.wasOfNode && isSameHardware(other.device, hold.device) && other.time >= hold.since &&
           other.since <= hold.time;
  });
}

}  // namespace

std::vector<EndedHold> endedHoldsOf(Site& site, const std::string& name, const Json& node) {
  std::vector<EndedHold> ended = releasesOn(node);
  for (EndedHold& hold : endedHoldsIn(site.store.cursor(cursorOfEndedHolds(name)))) {
    if (!isEndAmong(hold, ended)) ended.push_back(std::move(hold));
  }
  return ended;
}

void noteEndOfHold(Site& site, const std::string& name, const Json& node, const EndedHold& hold) {
  site.store.transact(
      [&] {
        std::vector<EndedHold> ended = endedHoldsOf(site, name, node);
        const bool isNews = !isEndAmong(hold, ended);
        if (isNews) ended.push_back(hold);
        site.store.setCursor(cursorOfEndedHolds(name), endedHoldsAsText(std::move(ended)));
        if (!isNews || node.is_null()) return;
        site.incidents.note({.time = hold.time,
                             .node = name,
                             .action = "acknowledge",
                             .detail = "someone else lifted inquest's hold, so only newer evidence acts again",
                             .actor = "serve",
                             .subject = hold.wasOfNode ? "" : identityOf(hold.device)});
      },
      /*isDurable=*/true);
}

bool noteStandingHolds(Site& site, Scheduler scheduler, std::span<const ClusterHold> holds) {
  const std::string cursor = cursorOfHolds(scheduler);
  JsonObject standing;
  for (const ClusterHold& hold : holds) {
    // Slurm renews a drain's time with its reason.
    const std::string since = scheduler == Scheduler::kSlurm ? "" : formatRfc3339(hold.since);
    standing[fmt::format("{} {} {}", hold.fault.node, hold.rule, since)] =
        endedHoldsAsText({{hold.fault.device, hold.isOfNode(), hold.since}});
  }
  const Json now = JsonObject{{"schema", "inquest.standing/v1"}, {"holds", standing}};
  const Json before = parseJson(site.store.cursor(cursor));
  if (now == before) return false;
  bool hasEnded = false;
  const JsonObject none;
  for (const auto& entry : valueAt(before, "holds").is_object() ? valueAt(before, "holds").as_object() : none) {
    if (standing.contains(entry.key())) continue;
    const std::string name(entry.key().substr(0, entry.key().find(' ')));
    const auto node = scheduler == Scheduler::kSlurm ? Json() : site.cluster->api.get({nodesResource(), {}, name});
    if (!node && !node.error().isAbsent()) throw StoreError(node.error().message);
    for (EndedHold& hold : endedHoldsIn(textAt(entry.value(), ""))) {
      hold.time = currentTime();
      noteEndOfHold(site, name, node.value_or(Json()), hold);
    }
    hasEnded = true;
  }
  site.store.setCursor(cursor, packJson(now));
  return hasEnded;
}

size_t countStandingHolds(Site& site) {
  size_t count = 0;
  for (const Scheduler scheduler : {Scheduler::kKubernetes, Scheduler::kSlurm}) {
    const Json standing = parseJson(site.store.cursor(cursorOfHolds(scheduler)));
    if (const JsonObject* holds = valueAt(standing, "holds").if_object()) count += holds->size();
  }
  return count;
}

void dateByFirstSighting(Site& site, const std::string& node, std::string_view source, std::vector<Fault>& faults,
                         Instant seen) {
  JsonObject times;
  for (Fault& fault : faults) {
    fault.time = firstSightingOf(site, source, fault).value_or(fault.time.value_or(seen));
    times[sightingKeyOf(fault)] = orNull(fault.time);
  }
  const std::string text =
      times.empty() ? "" : packJson(JsonObject{{"schema", "inquest.sightings/v1"}, {"since", std::move(times)}});
  const std::string cursor = cursorOfSightings(node, source);
  if (text != site.store.cursor(cursor)) site.store.setCursor(cursor, text);
}

std::optional<Instant> firstSightingOf(Site& site, std::string_view source, const Fault& fault) {
  const Json known = parseJson(site.store.cursor(cursorOfSightings(fault.node, source)));
  return instantAt(Json(entryAt(known, "since", sightingKeyOf(fault))), "");
}

}  // namespace inquest
