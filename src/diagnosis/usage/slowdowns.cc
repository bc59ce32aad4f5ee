#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/usage_findings.h"

namespace inquest::slow {
namespace {

bool isSameTrouble(const Lead& a, const Lead& b) {
  return a.cause == b.cause && a.isFromStart == b.isFromStart && a.device == b.device && a.stretch.isNear(b.stretch) &&
         (a.ranks.empty() || std::ranges::includes(a.ranks, b.ranks) || b.ranks.empty());
}

/// The longest few, with the pieces of one trouble joined under the words of its longest piece.
std::vector<Lead> condensed(std::vector<Lead> leads) {
  constexpr size_t kMostFindings = 8;
  std::ranges::stable_sort(leads, std::greater(), [](const Lead& lead) { return lead.stretch.length(); });
  std::vector<Lead> kept;
  for (Lead& lead : leads) {
    const auto same = std::ranges::find_if(kept, [&](const Lead& other) { return isSameTrouble(other, lead); });
    if (same != kept.end()) {
      same->stretch = same->stretch.joined(lead.stretch);
    } else if (kept.size() < kMostFindings) {
      kept.push_back(std::move(lead));
    }
  }
  std::ranges::stable_sort(kept, {}, [](const Lead& lead) { return lead.stretch.first; });
  return kept;
}

std::vector<Lead> leadsOf(const Signals& signals) {
  if (signals.pace.empty()) return findThrottledGpus(signals);
  std::vector<Lead> leads = findDataStalls(signals);
  std::ranges::move(findSlowCheckpoints(signals), std::back_inserter(leads));
  const auto waits = std::ssize(leads);
  for (Lead& lead : findStragglers(signals)) {
    // Ranks that take turns to wait for data take turns to wait in the all-reduce.
    const auto isBehindIt = [&](const Lead& wait) {
      return wait.cause == SlowCause::kData && 2 * wait.stretch.overlap(lead.stretch) > lead.stretch.length();
    };
    const bool isEcho = lead.cause == SlowCause::kImbalance && !lead.isFromStart &&
                        std::any_of(leads.begin(), leads.begin() + waits, isBehindIt);
    if (!isEcho) leads.push_back(std::move(lead));
  }
  std::ranges::move(findOtherRises(signals, leads), std::back_inserter(leads));
  // A device that was throttled all along shifts no step time.
  if (leads.empty()) {
    leads = findThrottledGpus(signals);
    std::erase_if(leads, [](const Lead& lead) { return !lead.isFromStart; });
  }
  return leads;
}

std::optional<int64_t> stepAt(const Signals& signals, int bucket) {
  const Cells later = within(signals.step, {bucket});
  if (later.empty()) return std::nullopt;
  return std::llround(later.front().low);
}

std::string describeMoment(const Signals& signals, int bucket) {
  const Instant time = signals.grid.timeOf(bucket);
  const bool isLongRun = signals.grid.span(1) >= std::chrono::minutes(4);
  const std::string clock = (isLongRun ? formatDate(time) + " " : "") + formatClock(time) + " UTC";
  const auto step = stepAt(signals, bucket);
  return step ? fmt::format("step {} ({})", withThousands(*step), clock) : clock;
}

std::string summaryOf(const Signals& signals, const Lead& lead, const Slowdown& found) {
  const std::string length = formatSpan(std::max<Duration>(found.to - found.from, std::chrono::seconds(1)));
  const std::string start = describeMoment(signals, lead.stretch.first);
  if (!found.stepSecondsDuring) return fmt::format("{} That lasted {}, from {}.", lead.evidence, length, start);
  const size_t cellsAfter = within(signals.pace, {lead.stretch.last + 1}).size();
  const bool hasEnd =
      lead.cause != SlowCause::kCheckpoint && cellsAfter > std::max<size_t>(4, signals.pace.size() / 20);
  const std::string end = hasEnd ? fmt::format(" It lasted {}.", length) : "";
  if (lead.isFromStart) {
    const bool saysSo = contains(lead.evidence, "from the start");
    return lead.evidence + (saysSo ? "" : " That held from the start.") + (saysSo ? "" : end);
  }
  const double before = found.stepSecondsBefore.value_or(0);
  const double during = *found.stepSecondsDuring;
  // A program may log a step time that leaves out data and checkpoints.
  if (before <= 0 || during < 1.03 * before)
    return fmt::format("From {}, the logged step time was {} and did not rise. {}{}", start, inSeconds(during),
                       lead.evidence, end);
  return fmt::format("Step time rose {} from {}, from {} to {}. {}{}", formatQuantity(during / before - 1, "share"),
                     start, inSeconds(before), inSeconds(during), lead.evidence, end);
}

Slowdown slowdownOf(const Signals& signals, const Lead& lead, Cells calm) {
  Slowdown found{lead.cause,
                 "",
                 lead.confirm,
                 signals.grid.timeOf(lead.stretch.first),
                 signals.grid.timeOf(lead.stretch.last + 1),
                 stepAt(signals, lead.stretch.first)};
  const Cells during = within(signals.pace, lead.stretch);
  const Cells before = within(calm, lead.stretch.before());
  if (!during.empty()) found.stepSecondsDuring = lead.isFromStart ? typicalOf(during) : meanOf(during);
  if (!before.empty() && !lead.isFromStart) found.stepSecondsBefore = typicalOf(before);
  found.ranks = lead.ranks;
  std::erase_if(found.ranks, [](int rank) { return rank < 0; });
  found.node = lead.node;
  found.device = lead.device;
  found.summary = summaryOf(signals, lead, found);
  return found;
}

}  // namespace
}  // namespace inquest::slow

namespace inquest {

std::vector<Slowdown> findSlowdowns(const Usage& usage) {
  const slow::Signals signals(usage);
  const std::vector<slow::Lead> leads = slow::condensed(slow::leadsOf(signals));
  const slow::Track calm = slow::calmPace(signals, leads);
  std::vector<Slowdown> found;
  found.reserve(leads.size());
  for (const slow::Lead& lead : leads) found.push_back(slow::slowdownOf(signals, lead, calm));
  return found;
}

}  // namespace inquest
