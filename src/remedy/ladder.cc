#include "remedy/ladder.h"

#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantity.h"
#include "base/text.h"

namespace inquest {
namespace {

struct Climb {
  Cause cause;
  const WaitFacts& wait;
  const RetrySubject& subject;
  const Declaration& declared;
  const PeakMemory& peak;

  bool lacksRoom() const {
    return cause == Cause::kInsufficientGpu || cause == Cause::kInsufficientMemory ||
           cause == Cause::kInsufficientCpu || cause == Cause::kClaimUnallocatable;
  }
};

constexpr std::string_view kNoHelp = "it cannot help with this";

Result<Adaptation> withLessMemory(const Climb& climb) {
  constexpr int64_t kMebibyte = 1 << 20;
  if (climb.cause != Cause::kInsufficientMemory) return failure(std::string(kNoHelp));
  if (!climb.declared.allowsLessMemory) return failure("less_memory is not declared");
  const auto peak = climb.peak ? climb.peak() : std::nullopt;
  if (!peak) return failure("no peak of an earlier run is known; --peak-memory gives one");
  const int64_t needed = (*peak + *peak / 5 + kMebibyte - 1) / kMebibyte * kMebibyte;
  if (needed >= climb.wait.requestedMemory.value_or(0))
    return failure(fmt::format("it needs {}, by its peak", formatBytes(needed)));
  return Adaptation{.memory = needed};
}

std::optional<int64_t> memoryOfType(const Climb& climb, const std::string& type) {
  const auto declared = std::ranges::find(climb.declared.gpuTypes, type, &GpuType::name);
  if (declared != climb.declared.gpuTypes.end() && declared->memory) return declared->memory;
  const auto offer = std::ranges::find(climb.wait.offers, type, &GpuOffer::type);
  return offer == climb.wait.offers.end() ? std::nullopt : offer->memory;
}

Result<Adaptation> onGpuType(const Climb& climb, const GpuOffer& offer) {
  const auto had = memoryOfType(climb, climb.subject.gpuType);
  const auto gets = memoryOfType(climb, offer.type);
  if (!had || !gets)
    return failure(fmt::format("the memory of {} is not known; declare it in gpu_types",
                               had ? offer.type : climb.subject.gpuType));
  Adaptation adaptation{.gpuType = offer.type, .gpuLabel = offer.label};
  // Two cards of "80 GB" differ by some percent.
  const int64_t usable = *gets + *gets / 20;
  if (usable >= *had) return adaptation;
  const auto factor = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>((*had + usable - 1) / usable)));
  return fittedToLessMemory(climb.subject, factor).map([&](std::vector<KnobSetting> settings) {
    adaptation.settings = std::move(settings);
    return adaptation;
  });
}

Result<Adaptation> onOtherGpuType(const Climb& climb) {
  if (!climb.lacksRoom() && climb.cause != Cause::kPlacementRules && climb.cause != Cause::kVolumeZone)
    return failure(std::string(kNoHelp));
  if (climb.subject.gpuType.empty()) return failure("it asks for no GPU type, so any may be given already");
  if (climb.declared.gpuTypes.empty()) return failure("gpu_types is not declared");
  Result<Adaptation> found = failure("no other of its gpu_types is free or can be provisioned");
  for (const GpuType& type : climb.declared.gpuTypes) {
    const auto offer = std::ranges::find(climb.wait.offers, type.name, &GpuOffer::type);
    if (!found && type.name != climb.subject.gpuType && offer != climb.wait.offers.end() && offer->isAvailable)
      found = onGpuType(climb, *offer);
  }
  return found;
}

Result<Adaptation> withoutPinningVolume(const Climb& climb) {
  if (climb.cause != Cause::kVolumeZone) return failure(std::string(kNoHelp));
  const Declaration& declared = climb.declared;
  if (!declared.checkpointDestination || declared.checkpointVolume.empty())
    return failure("checkpoint_volume and checkpoint_destination are not declared");
  if (climb.subject.lineage.failed && climb.subject.lineage.failed->hasCheckpoint)
    return failure("the checkpoint from which it must resume is on that volume");
  if (climb.wait.hasRun) return failure("it has run, and may have left a checkpoint on that volume");
  for (const MountedClaim& claim : climb.subject.claims) {
    if (claim.volume == declared.checkpointVolume || claim.claim == declared.checkpointVolume)
      return Adaptation{.settings = {{*declared.checkpointDestination, declared.checkpointDestination->value}},
                        .droppedVolume = claim.volume};
  }
  return failure("it mounts no claim named " + declared.checkpointVolume);
}

Result<Adaptation> onOneGpu(const Climb& climb) {
  if (climb.cause != Cause::kInsufficientGpu && climb.cause != Cause::kClaimUnallocatable)
    return failure(std::string(kNoHelp));
  if (climb.subject.gpus <= 1 && !climb.subject.takesGpusByClaim) return failure("it asks for only one");
  return reducedConfiguration(climb.subject);
}

struct Rung {
  std::string_view name;
  Result<Adaptation> (*climb)(const Climb&);
};
constexpr auto kRungs = std::to_array<Rung>({{"less memory", withLessMemory},
                                             {"another GPU type", onOtherGpuType},
                                             {"no volume that pins the zone", withoutPinningVolume},
                                             {"one GPU", onOneGpu}});

}  // namespace

bool isHealthTaint(std::string_view key) {
  return containsAny(lowerCased(key), {"inquest",
                                       "node.kubernetes.io/",
                                       "node.cloudprovider.",
                                       "node-role.",
                                       "disrupt",
                                       "deleted",
                                       "deletion",
                                       "terminat",
                                       "health",
                                       "fault",
                                       "fail",
                                       "error",
                                       "xid",
                                       "lost",
                                       "broken",
                                       "bad",
                                       "repair",
                                       "maint",
                                       "drain",
                                       "cordon",
                                       "quarantin",
                                       "ready",
                                       "ecc",
                                       "degrad",
                                       "problem",
                                       "sentinel",
                                       "reboot"});
}

RetryDecision decideRung(Cause cause, const WaitFacts& wait, const RetrySubject& subject, const PeakMemory& peak,
                         const Settings& settings, bool isForced) {
  const bool isInQueue = wait.isQueued || cause == Cause::kQueued || cause == Cause::kQuota;
  Duration patience = subject.lineage.rung > 0 ? settings.retry.rungWait : settings.waitAfter;
  if (wait.isScalingUp) patience = std::max(patience, settings.retry.scaleUpWait);
  if (isInQueue) patience = settings.retry.queueAlert;
  if (wait.waited < patience && (!isForced || isInQueue)) {
    const std::string_view scaling = wait.isScalingUp ? ", and a node has been asked for" : "";
    return {.notYet = fmt::format("it is given {} to be scheduled{}", formatSpan(patience),
                                  isInQueue ? ", since it waits in a queue or on a quota" : scaling)};
  }
  if (isInQueue)
    return {.refusal =
                fmt::format("it has waited {} in a queue or on a quota, where a resubmission would only lose its place",
                            formatSpan(wait.waited))};

  const Declaration declared = subject.declaration.value_or(Declaration());
  const Climb climb{cause, wait, subject, declared, peak};
  RetryDecision decision{.needsPerson = wait.scheduled > 0};
  std::vector<std::string> skipped;
  for (auto number = static_cast<size_t>(subject.lineage.rung); number < kRungs.size(); ++number) {
    const Rung& rung = kRungs.at(number);
    auto adaptation = rung.climb(climb);
    if (!adaptation) {
      skipped.push_back(fmt::format("{}. {}: {}", number + 1, rung.name, adaptation.error().message));
      continue;
    }
    decision.adaptation = std::move(*adaptation);
    decision.adaptation.rung = static_cast<int>(number + 1);
    decision.reason = fmt::format("Rung {}: {}.", number + 1, rung.name);
    break;
  }
  if (!skipped.empty()) decision.notes.push_back(fmt::format("Rungs that are skipped:\n{}", fmt::join(skipped, "\n")));
  if (!decision.reason.empty()) return decision;
  decision.refusal = subject.lineage.tried.empty() ? "no viable configuration schedules"
                                                   : fmt::format("no viable configuration schedules. Tried: {}",
                                                                 fmt::join(subject.lineage.tried, " "));
  decision.notes.insert(decision.notes.end(), wait.placementChanges.begin(), wait.placementChanges.end());
  if (!subject.declaration && (climb.lacksRoom() || cause == Cause::kVolumeZone))
    decision.notes.push_back(
        adviceToDeclare(subject, "To allow the rungs",
                        fmt::format("less_memory: true, gpu_types: [TYPE], one_gpu: true, {}", kBatchDeclaration)));
  return decision;
}

}  // namespace inquest
