#include "fleet/suspects.h"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "fleet/offenders.h"

namespace inquest {
namespace {

/// On a smaller fleet, outcomes alone blame the wrong node too often.
constexpr size_t kFewestNodesForOutcomesAlone = 128;
constexpr double kDriverEvidence = 7;

double toTenths(double value) { return std::round(value * 10) / 10; }

JsonObject offenderAsJson(const Offender& offender, const AttemptCounts& counts) {
  const auto cited = [](const PastAttempt* attempt) {
    return JsonObject{{"run", attempt->run},
                      {"attempt", attempt->number},
                      {"recipe", orNull(attempt->recipe)},
                      {"end", formatRfc3339(attempt->end)}};
  };
  return {{"node", offender.node},
          {"device", orNull(offender.device)},
          {"added_failures", toTenths(offender.addedFailures)},
          {"evidence", toTenths(offender.evidence)},
          {"pattern", offender.failsAtLaunch ? "launch" : "runtime"},
          {"since", orNull(offender.since)},
          {"rivals", jsonArray(offender.rivals, std::identity())},
          {"examples", jsonArray(offender.telling, cited)},
          {"counts", offender.device.empty() ? counts.compare(Facet::kNode, offender.node)
                                             : counts.compare(Facet::kDevice, offender.device)}};
}

JsonArray badDrivers(const HazardModel& model, const AttemptCounts& counts) {
  std::vector<DriverHazard> drivers = model.drivers();
  std::erase_if(drivers,
                [](const DriverHazard& one) { return one.evidence <= kDriverEvidence || one.rate <= one.otherRate; });
  const auto added = [](const DriverHazard& one) { return (one.rate - one.otherRate) * one.nodeDays; };
  std::ranges::stable_sort(drivers, std::ranges::greater(), added);
  return jsonArray(drivers, [&](const DriverHazard& one) {
    return JsonObject{{"driver", one.version},
                      {"added_failures", toTenths(added(one))},
                      {"evidence", toTenths(one.evidence)},
                      {"failures_per_1000_node_days", toTenths(1000 * one.rate)},
                      {"others_per_1000_node_days", toTenths(1000 * one.otherRate)},
                      {"counts", counts.compare(Facet::kDriver, one.version)}};
  });
}

/// A device that cannot be told from the others of its node adds nothing to what is said of the node.
std::vector<Offender> deviceOffenders(std::span<const PastAttempt> attempts, double falseDiscoveryRate) {
  HazardModel model(attempts);
  std::vector<Offender> devices = findOffenders(model, Unit::kDevice, falseDiscoveryRate);
  std::erase_if(devices, [](const Offender& one) { return !one.rivals.empty(); });
  return devices;
}

}  // namespace

JsonObject findSuspects(std::span<const PastAttempt> attempts, std::string_view source) {
  const auto failures = std::ranges::count_if(attempts, &PastAttempt::failed);
  const auto read = std::ranges::count_if(attempts, [](const PastAttempt& one) { return one.failed() && one.symptom; });
  const bool hasOnlyOutcomes = 2 * read < failures;
  // Outcomes alone say so little that a few more false alarms are the price of finding a third of the lemons.
  const double falseDiscoveryRate = hasOnlyOutcomes ? 0.1 : 0.05;
  const AttemptCounts counts(attempts);
  HazardModel model(attempts);
  std::vector<Offender> offenders = findOffenders(model, Unit::kNode, falseDiscoveryRate);
  if (counts.distinct(Facet::kDevice) > 0)
    std::ranges::move(deviceOffenders(attempts, falseDiscoveryRate), std::back_inserter(offenders));
  std::ranges::stable_sort(offenders, std::ranges::greater(), &Offender::addedFailures);

  const bool isTooSmall = hasOnlyOutcomes && counts.distinct(Facet::kNode) < kFewestNodesForOutcomesAlone;
  JsonArray notes;
  if (isTooSmall)
    notes.emplace_back(
        fmt::format("On fewer than {} nodes, outcomes alone blame the wrong node too often, so there are only leads. "
                    "`inquest serve` adds what each failure's evidence shows.",
                    kFewestNodesForOutcomesAlone));
  JsonArray nodes;
  JsonArray devices;
  JsonArray leads;
  for (const Offender& offender : offenders) {
    JsonArray& passed = offender.device.empty() ? nodes : devices;
    (offender.passes && !isTooSmall ? passed : leads).emplace_back(offenderAsJson(offender, counts));
  }
  std::optional<Instant> from;
  std::optional<Instant> to;
  for (const PastAttempt& attempt : attempts) {
    from = std::min(from.value_or(attempt.start), attempt.start);
    to = std::max(to.value_or(attempt.end), attempt.end);
  }
  return {{"schema", "inquest.suspects/v1"},
          {"source", source},
          {"from", orNull(from)},
          {"to", orNull(to)},
          {"attempts", attempts.size()},
          {"failures", failures},
          {"node_count", counts.distinct(Facet::kNode)},
          {"suspects", std::move(nodes)},
          {"devices", std::move(devices)},
          {"drivers", badDrivers(model, counts)},
          {"leads", std::move(leads)},
          {"notes", std::move(notes)}};
}

Result<JsonObject> countsFor(std::span<const PastAttempt> attempts, Facet facet, const std::string& name) {
  Json counts = AttemptCounts(attempts).compare(facet, name);
  if (counts.is_null())
    return failure(fmt::format("none of the {} has the {} '{}'", counted(attempts.size(), "attempt"), nameOf(facet),
                               shortened(name, 100)));
  return JsonObject{
      {"schema", "inquest.counts/v1"}, {"kind", nameOf(facet)}, {"name", name}, {"counts", std::move(counts)}};
}

}  // namespace inquest
