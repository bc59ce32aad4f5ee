#include <fmt/format.h>

#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

struct Rise {
  Stretch stretch;
  /// The last stretch before it with no finding.
  Stretch calm;
  double before = 0;
  double seconds = 0;
};

struct ComputeRise {
  size_t timed = 0;
  /// Those whose compute rose by half as much as step time.
  std::vector<int> ranks;
  double seconds = 0;
};

ComputeRise computeRiseIn(const Signals& signals, const Rise& rise) {
  ComputeRise found;
  std::vector<double> rises;
  for (const RankSignals& rank : signals.ranks) {
    const Cells earlier = within(rank.own, rise.calm);
    if (signals.isOwnWholeStep || earlier.empty()) continue;
    ++found.timed;
    const double seconds = typicalOf(within(rank.own, rise.stretch)) - typicalOf(earlier);
    if (seconds < rise.seconds / 2) continue;
    found.ranks.push_back(rank.rank);
    rises.push_back(seconds);
  }
  found.seconds = medianOf(std::move(rises));
  return found;
}

/// The phase whose share of the time rose most, if by `leastShare`.
std::string phaseThatRose(const Signals& signals, const Rise& rise, double leastShare) {
  std::map<std::string, std::vector<double>> shares;
  for (const RankSignals& rank : signals.ranks) {
    for (const auto& [name, phase] : rank.phases) {
      shares[name].push_back(sumOf(within(phase, rise.stretch)) / signals.grid.seconds(rise.stretch.length()) -
                             sumOf(within(phase, rise.calm)) / signals.grid.seconds(rise.calm.length()));
    }
  }
  std::string most;
  for (const auto& [name, byRank] : shares) {
    if (medianOf(byRank) <= leastShare) continue;
    leastShare = medianOf(byRank);
    most = name;
  }
  return most;
}

std::optional<Lead> explainByPhases(const Signals& signals, const Rise& rise, const std::vector<Lead>& known) {
  const ComputeRise compute = computeRiseIn(signals, rise);
  Lead lead{SlowCause::kUnknown, rise.stretch};
  lead.confirm =
      "Record a few slow steps on two ranks with torch.profiler or `nsys profile`, and compare them with fast ones: "
      "kernels, collectives, and the gaps between them.";
  if (!compute.ranks.empty() && 4 * compute.ranks.size() > 3 * compute.timed) {
    lead.cause = SlowCause::kCompute;
    const bool isOnEvery = compute.ranks.size() == compute.timed;
    const std::string_view where = isOnEvery ? " on every rank" : " on most ranks";
    lead.evidence = fmt::format("Compute rose by {} a step{} in the same stretch.", inSeconds(compute.seconds),
                                compute.timed > 1 ? where : "");
    if (signals.ranks.size() > 1)
      lead.evidence += " If that phase includes the all-reduce, one slow rank or a slow network looks the same.";
  } else if (!compute.ranks.empty()) {
    // What is left of a slow rank's spell, where it fell just short of the limit.
    const auto isSame = [&](const Lead& other) {
      return other.ranks == compute.ranks && other.stretch.isNear(rise.stretch);
    };
    if (std::ranges::any_of(known, isSame)) return std::nullopt;
    lead.evidence =
        fmt::format("Compute rose by {} a step on {} of {} ranks, but none stood clearly apart from its peers.",
                    inSeconds(compute.seconds), compute.ranks.size(), compute.timed);
  } else if (const std::string phase = phaseThatRose(signals, rise, rise.seconds / (rise.before + rise.seconds) / 3);
             !phase.empty()) {
    lead.evidence = fmt::format("The phase \"{}\" grew most in the same stretch.", phase);
  } else {
    lead.evidence = "Nothing that was recorded accounts for it.";
    if (signals.isOwnWholeStep) lead.confirm += " Timing the loop's parts with inquest.phase() would narrow it down.";
  }
  return lead;
}

std::optional<Lead> explainRise(const Signals& signals, const Rise& rise, const std::vector<Lead>& known) {
  const double during = rise.before + rise.seconds;
  if (auto lead = dataStallIn(signals, rise.stretch, rise.calm, rise.seconds / 2)) return lead;
  if (auto lead = checkpointsIn(signals, rise.stretch, rise.calm, rise.seconds / during / 2)) return lead;
  if (auto lead = gpuTroubleIn(signals, {SlowCause::kUnknown, rise.stretch}, during / rise.before)) return lead;
  return explainByPhases(signals, rise, known);
}

}  // namespace

Track calmPace(const Signals& signals, const std::vector<Lead>& leads) {
  std::vector<Stretch> stretches;
  for (const Lead& lead : leads) {
    // A step ends after its phases do.
    const Cells after = within(signals.pace, {lead.stretch.last + 1});
    if (!lead.isFromStart)
      stretches.push_back({lead.stretch.first, after.empty() ? lead.stretch.last : after.front().at});
  }
  return without(signals.pace, stretches);
}

std::vector<Lead> findOtherRises(const Signals& signals, const std::vector<Lead>& known) {
  const Track pace = calmPace(signals, known);
  std::vector<Lead> leads;
  Stretch calm = extentOf(signals.pace);
  for (const Lead& lead : known) {
    if (!lead.isFromStart) calm.last = std::min(calm.last, lead.stretch.first - 1);
  }
  for (const Stretch stretch : findRises(pace, 0)) {
    // A busy host slows everything for a few seconds. What lies across another finding is mostly that one's edges.
    const Cells cells = within(pace, stretch);
    if (!signals.lasts(stretch, 10, 0.2) || 2 * cells.size() < within(signals.pace, stretch).size()) continue;
    calm.last = std::max(calm.first, std::min(calm.last, stretch.first - 1));
    const double before = signals.paceIn(calm);
    const Rise rise{stretch, calm, before, typicalOf(cells) - before};
    if (before <= 0 || rise.seconds <= kMaterial * before) continue;
    if (auto lead = explainRise(signals, rise, known)) leads.push_back(std::move(*lead));
  }
  return leads;
}

}  // namespace inquest::slow
