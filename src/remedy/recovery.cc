#include "remedy/recovery.h"

#include <fmt/format.h>

#include "base/text.h"
#include "remedy/attempt_facts.h"

namespace inquest {
namespace {

bool isAmong(const std::string& name, const std::vector<std::string>& names) {
  return std::ranges::count(names, name) > 0;
}

/// A UUID, an address and a DRA name can all be one device's.
bool areComparable(const std::string& device, const std::vector<std::string>& others) {
  return !others.empty() && std::ranges::all_of(others, [&](const std::string& other) {
    return std::ranges::count(other, '/') == std::ranges::count(device, '/');
  });
}

RecoveryCheck checkPlacement(const AttemptFacts& failed, const AttemptFacts& followUp) {
  const std::string& suspect = failed.suspectDevice.empty() ? failed.suspectNode : failed.suspectDevice;
  if (suspect.empty()) return {{}, "no device or node was suspected"};
  if (followUp.nodes.empty()) return {{}, "where it runs is not known yet"};
  if (!failed.suspectNode.empty() && !isAmong(failed.suspectNode, followUp.nodes))
    return {true, "it avoids " + suspect};
  if (failed.suspectDevice.empty() || isAmong(suspect, followUp.devices))
    return {false, "it is on " + suspect + " again"};
  if (!areComparable(suspect, followUp.devices)) return {{}, "its devices are not known, and it may hold " + suspect};
  return {true, "it avoids " + suspect};
}

RecoveryCheck checkResumption(const AttemptFacts& failed, const AttemptFacts& followUp) {
  if (!followUp.firstStep) return {{}, "its output shows no first step"};
  const std::string first = "its first step is " + withThousands(*followUp.firstStep);
  // One that reports every hundredth step starts at 100, so only the attempt before shows what a start from zero is.
  if (followUp.firstStep > failed.firstStep.value_or(1)) return {true, first};
  if (!failed.hasCheckpoint) return {{}, first + ", and the failed attempt showed no checkpoint"};
  return {false, fmt::format("{}, so it did not resume from the checkpoint{}", first,
                             failed.checkpointStep ? " at step " + withThousands(*failed.checkpointStep) : "")};
}

RecoveryCheck checkProgress(const AttemptFacts& failed, const AttemptFacts& followUp) {
  if (followUp.state == RunState::kSucceeded) return {true, "it has finished"};
  if (!followUp.lastStep) return {{}, "its output shows no step"};
  const std::string at = "it is at step " + withThousands(*followUp.lastStep);
  if (!failed.lastStep) return {followUp.lastStep > followUp.firstStep, at + ", and the failed attempt showed none"};
  const bool isBeyond = followUp.lastStep > failed.lastStep;
  return {isBeyond,
          fmt::format("{}, {}beyond the failure at {}", at, isBeyond ? "" : "not ", withThousands(*failed.lastStep))};
}

bool isSameFailure(const AttemptFacts& earlier, const AttemptFacts& later) {
  if (later.state != RunState::kFailed) return false;
  if (!earlier.symptom.empty() && !later.symptom.empty()) return earlier.symptom == later.symptom;
  return earlier.cause == later.cause && earlier.rule == later.rule;
}

bool ranOnOtherHardware(const AttemptFacts& earlier, const AttemptFacts& later) {
  if (!earlier.suspectNode.empty() || !earlier.suspectDevice.empty())
    return checkPlacement(earlier, later).passed.value_or(false);
  const auto isApart = [](const std::vector<std::string>& a, const std::vector<std::string>& b) {
    return !a.empty() && !b.empty() && std::ranges::find_first_of(a, b) == a.end();
  };
  return isApart(earlier.nodes, later.nodes) ||
         (isApart(earlier.devices, later.devices) && areComparable(earlier.devices.front(), later.devices));
}

std::optional<Duration> timeLostBetween(const AttemptFacts& failed, const AttemptFacts& followUp) {
  constexpr double kLongestRedoing = 1e9;
  if (!failed.end || !followUp.start) return std::nullopt;
  Duration lost = std::max(*followUp.start - *failed.end, Duration());
  if (!failed.lastStep || !followUp.firstStep || followUp.firstStep > failed.lastStep) return lost;
  const auto stepsUpToFailure = [&](int64_t from) {
    return static_cast<double>(*failed.lastStep) - static_cast<double>(from) + 1;
  };
  double stepSeconds = failed.stepSeconds.value_or(0);
  if (!failed.stepSeconds && failed.start && failed.firstStep && failed.firstStep <= failed.lastStep)
    stepSeconds =
        std::chrono::duration<double>(*failed.end - *failed.start).count() / stepsUpToFailure(*failed.firstStep);
  const double redoing = std::clamp(stepsUpToFailure(*followUp.firstStep) * stepSeconds, 0.0, kLongestRedoing);
  lost += std::chrono::round<Duration>(std::chrono::duration<double>(redoing));
  return lost;
}

/// The check that keeps it from counting as recovered, if any.
const RecoveryCheck* openCheckOf(const Recovery& recovery, const AttemptFacts& failed, const AttemptFacts& followUp) {
  const bool hasSuspect = !failed.suspectNode.empty() || !failed.suspectDevice.empty();
  if (!recovery.placement.passed.value_or(!hasSuspect)) return &recovery.placement;
  if (!recovery.resumption.passed.value_or(!failed.hasCheckpoint || followUp.state == RunState::kSucceeded))
    return &recovery.resumption;
  return recovery.progress.passed.value_or(false) ? nullptr : &recovery.progress;
}

}  // namespace

bool failureFollowsProgram(const AttemptFacts& earlier, const AttemptFacts& later) {
  // These come again wherever a run goes, and each retry of them changes something else.
  const bool isExpected = isDisruption(later.cause) || domainOf(later.cause) == Domain::kScheduling ||
                          later.cause == Cause::kGpuOom || later.cause == Cause::kHostOom ||
                          later.cause == Cause::kStorageFull;
  const bool isExplained = isMachineFault(later.cause) && later.isConfirmed;
  return !isExpected && !isExplained && isSameFailure(earlier, later) && ranOnOtherHardware(earlier, later);
}

Recovery judgeRecovery(const AttemptFacts& failed, const AttemptFacts& followUp) {
  Recovery recovery{.placement = checkPlacement(failed, followUp),
                    .resumption = checkResumption(failed, followUp),
                    .progress = checkProgress(failed, followUp),
                    .nodes = followUp.nodes,
                    .devices = followUp.devices,
                    .timeLost = timeLostBetween(failed, followUp)};
  const RecoveryCheck* open = openCheckOf(recovery, failed, followUp);
  const bool hasFailed = followUp.state == RunState::kFailed;
  recovery.isFinal = true;
  if (failureFollowsProgram(failed, followUp)) {
    recovery.outcome = RecoveryOutcome::kFailedSameWay;
    recovery.pointsAt = "program";
    recovery.summary = "It failed the same way on other hardware, which points at the program.";
  } else if (open == nullptr) {
    recovery.outcome = RecoveryOutcome::kRecovered;
    recovery.pointsAt = recovery.placement.passed.value_or(false) ? "device" : "";
    recovery.summary = fmt::format(
        "It has recovered{}.{}",
        recovery.pointsAt.empty() ? "" : " on other hardware, which strengthens the case against the suspect",
        hasFailed ? fmt::format(" It failed later, of {}.", nameOf(followUp.cause)) : "");
  } else if (hasFailed) {
    const bool isSame = isSameFailure(failed, followUp);
    recovery.outcome = isSame ? RecoveryOutcome::kFailedSameWay : RecoveryOutcome::kFailedOtherwise;
    recovery.summary =
        isSame ? "It failed the same way." : fmt::format("It failed otherwise, of {}.", nameOf(followUp.cause));
  } else {
    const bool isLost = !recovery.placement.passed.value_or(true) || !recovery.resumption.passed.value_or(true);
    recovery.isFinal = isLost || followUp.state == RunState::kSucceeded || followUp.state == RunState::kCancelled;
    recovery.summary = followUp.state == RunState::kPending
                           ? "It has not started yet."
                           : fmt::format("Its recovery is not shown: {}.", open->detail);
  }
  return recovery;
}

}  // namespace inquest
