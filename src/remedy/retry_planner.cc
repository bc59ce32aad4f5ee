#include "remedy/retry_planner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantity.h"
#include "base/text.h"
#include "readers/document.h"
#include "remedy/attempt_facts.h"
#include "remedy/recovery.h"

namespace inquest {
namespace {

/// The path comes from the job's output, and goes into a command.
bool isPlainPath(std::string_view path) {
  constexpr CharSet kAllowed = CharSet::alnumAnd("-_./:@+=,");
  return !path.empty() && !path.starts_with('-') && std::ranges::all_of(path, [&](char c) { return kAllowed.has(c); });
}

int64_t raisedBy(int64_t bytes, int percent) {
  return bytes + static_cast<int64_t>(std::min(static_cast<double>(bytes) * percent / 100, 0x1p60));
}

RetryDecision forHostOom(const RetrySubject& subject, const RetrySettings& settings) {
  if (!subject.memory)
    return {.refusal = "it has no memory limit to raise, so the node itself ran out; ask for the memory that it needs"};
  const int64_t raised = raisedBy(*subject.memory, settings.memoryPercent);
  const int64_t allowed = subject.declaration ? subject.declaration->mostMemory.value_or(INT64_MAX) : INT64_MAX;
  if (raised <= std::min(allowed, subject.mostMemory.value_or(INT64_MAX)))
    return {.reason = fmt::format("Its memory goes up by {}%, since the peak before a kill is only a lower bound.",
                                  settings.memoryPercent),
            .adaptation = {.memory = raised}};
  const std::string why = fmt::format("{} is more than {}", formatBytes(raised),
                                      raised > allowed ? "its most_memory" : "any node can give it");
  auto reduced = reducedConfiguration(subject);
  if (reduced) return {.reason = why + ", so it gets the reduced configuration.", .adaptation = std::move(*reduced)};
  return {.refusal = fmt::format("{}, and there is no reduced configuration: {}", why, reduced.error().message),
          .notes = {adviceToDeclare(subject, "For a reduced configuration",
                                    fmt::format("{}, one_gpu: true", kBatchDeclaration))}};
}

RetryDecision forGpuOom(const RetrySubject& subject) {
  auto settings = smallerBatch(subject, 2);
  if (settings)
    return {.reason = "It gets a smaller batch, and more accumulation keeps the global batch.",
            .adaptation = {std::move(*settings)}};
  const bool isDeclared = subject.declaration && subject.declaration->batchSize && subject.declaration->accumulation;
  if (const auto setting = gradientCheckpointingFor(subject))
    return {.reason = fmt::format("It gets gradient checkpointing, since {}.", settings.error().message),
            .adaptation = {{*setting}}};
  RetryDecision decision{.refusal =
                             "it needs a smaller batch, with gradient accumulation to keep the global batch, but " +
                             settings.error().message};
  if (!isDeclared) decision.notes.push_back(adviceToDeclare(subject, "To have that done", kBatchDeclaration));
  return decision;
}

RetryDecision forNetwork(const Json& report, const RetrySubject& subject, Cause cause) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : subject.program.variables) {
    if (startsWithAny(name, {"NCCL_", "TORCH_NCCL_", "GLOO_", "UCX_", "FI_"}) &&
        !containsAny(name, {"KEY", "TOKEN", "SECRET"}))
      variables.push_back(fmt::format("{}={}", name, printable(shortened(value, 200))));
  }
  RetryDecision decision{.reason = "Check its NCCL variables, and any change of nodes or topology, first.",
                         .needsPerson = true};
  decision.notes.push_back(
      variables.empty()
          ? "Its spec sets no NCCL variable. NCCL_DEBUG=INFO shows the interfaces and adapters that NCCL picks."
          : fmt::format("Its NCCL variables:\n{}", fmt::join(variables, "\n")));
  for (const Json& note : itemsAt(report, "advisories")) {
    if (textAt(note, "text").ends_with("than last time"))
      decision.notes.push_back(fmt::format("{}: {}.", textAt(note, "text"), textAt(note, "why")));
  }
  if (cause == Cause::kNetworkConfig)
    decision.refusal =
        "its network settings are wrong, and the same ones would fail again; correct them and submit it anew";
  return decision;
}

const MountedClaim* claimOfCheckpoints(const Json& report, const RetrySubject& subject) {
  const std::string declared = subject.declaration ? subject.declaration->checkpointVolume : "";
  const std::string path = textAt(report, "run.checkpoint.path");
  const auto found = std::ranges::find_if(subject.claims, [&](const MountedClaim& claim) {
    return declared.empty() ? path.starts_with(claim.path + "/") : declared == claim.volume || declared == claim.claim;
  });
  return found == subject.claims.end() ? nullptr : &*found;
}

RetryDecision forFullVolume(const Json& report, const RetrySubject& subject) {
  constexpr int kGrowthPercent = 100;
  RetryDecision decision;
  const std::string path = textAt(report, "run.checkpoint.path");
  const MountedClaim* claim = claimOfCheckpoints(report, subject);
  // Siblings of the last checkpoint, by the part of its name before the number.
  const size_t number = path.find_first_of("0123456789", path.rfind('/') + 1);
  const std::string pattern =
      isPlainPath(path) && number != std::string::npos ? path.substr(0, number) + "[0-9]*" : "CHECKPOINT_FOLDER/*";
  decision.notes.push_back(
      fmt::format("This removes all but the three newest checkpoints. inquest never runs it; look at the list first:\n"
                  "ls -dt {} | tail -n +4 | xargs -r -d '\\n' rm -r --",
                  pattern));
  if (claim == nullptr) {
    decision.refusal = subject.claims.empty()
                           ? "it has no volume that inquest could enlarge; make room"
                           : "it is not known which volume is full; declare checkpoint_volume, or make room";
  } else if (!claim->bytes || !claim->isExpandable.value_or(false)) {
    decision.refusal = fmt::format("the storage class of {} {}; make room", claim->claim,
                                   claim->isExpandable ? "does not allow a resize" : "could not be read");
  } else {
    decision.reason = fmt::format("The volume {} is doubled first.", claim->claim);
    decision.adaptation = {.resizedClaim = claim->claim, .resizedBytes = raisedBy(*claim->bytes, kGrowthPercent)};
    // A volume cannot be shrunk again, and "No space left" may as well be of the node's own disk.
    decision.needsPerson = true;
  }
  return decision;
}

RetryDecision forCause(const Json& report, const AttemptFacts& failed, const RetrySubject& subject,
                       const Settings& settings) {
  const Cause cause = failed.cause;
  if (isDisruption(cause)) return {.reason = "Nothing is wrong with it, so it goes again as it was."};
  if (isMachineFault(cause) || cause == Cause::kDeviceError) {
    RetryDecision decision = cause == Cause::kNetworkFabric
                                 ? forNetwork(report, subject, cause)
                                 : RetryDecision{.reason = "It goes again, on other hardware."};
    if (!failed.suspectNode.empty()) decision.adaptation.avoidedNodes = {failed.suspectNode};
    if (failed.suspectNode.empty()) decision.reason = "It goes again, though no node is named that it could avoid.";
    decision.needsPerson = failed.suspectNode.empty() || (decision.needsPerson && !failed.isConfirmed);
    return decision;
  }
  if (cause == Cause::kTimeLimit) {
    const bool resumes = subject.declaration && (subject.declaration->resume || subject.declaration->resumesByItself);
    return {.reason = failed.hasCheckpoint ? "It goes on from its checkpoint."
                                           : "It showed no checkpoint, so it may start again and meet the same limit.",
            .needsPerson = !resumes || !failed.hasCheckpoint};
  }
  if (cause == Cause::kHostOom) return forHostOom(subject, settings.retry);
  if (cause == Cause::kGpuOom) return forGpuOom(subject);
  if (cause == Cause::kNetworkConfig || cause == Cause::kCollectiveTimeout) return forNetwork(report, subject, cause);
  if (cause == Cause::kStorageFull) return forFullVolume(report, subject);
  if (cause == Cause::kCancelled) return {.refusal = "somebody stopped it"};
  if (domainOf(cause) == Domain::kApplication)
    return {.refusal =
                "the fault is in the program or its image, so it would fail again; `inquest diagnose` shows where"};
  if (domainOf(cause) == Domain::kUndetermined || cause == Cause::kStorageIo)
    return {.reason = "The cause is not one that a change would cure, so it goes again as it was.",
            .needsPerson = true};
  return {.refusal = "a resubmission cures nothing of this; `inquest diagnose` says what does"};
}

}  // namespace

void addResumption(const Json& report, const RetrySubject& subject, RetryDecision& decision) {
  const Json& checkpoint = valueAt(report, "run.checkpoint");
  const Declaration declared = subject.declaration.value_or(Declaration());
  if (declared.resumesByItself || (!checkpoint.is_object() && !declared.resume)) return;
  if (!declared.resume) {
    decision.notes.push_back(adviceToDeclare(
        subject,
        "It resumes only if it finds its checkpoint by itself. To say so, write `resume: automatic`; to have it told",
        R"(resume: {argument: --resume-from, value: "{checkpoint}"})"));
    return;
  }
  // A program that is told to resume from nothing often fails.
  if (!checkpoint.is_object()) {
    decision.notes.emplace_back("Its output shows no checkpoint, so how it resumes is left as it was.");
    return;
  }
  std::string value = declared.resume->value;
  for (const auto& [field, key] :
       {std::pair<std::string_view, std::string_view>("{checkpoint}", "path"), {"{step}", "step"}}) {
    const std::string known = textAt(checkpoint, key);
    if (contains(value, field) && !isPlainPath(known)) {
      decision.refusal =
          fmt::format("its declaration needs the checkpoint's {}, and its output gives no plain one", key);
      return;
    }
    while (contains(value, field)) value.replace(value.find(field), field.size(), known);
  }
  decision.adaptation.settings.push_back({*declared.resume, value});
}

RetryDecision decideRetry(const Json& report, const RetrySubject& subject, const Settings& settings, bool isForced) {
  const AttemptFacts failed = factsOfReport(report);
  RetryDecision decision = forCause(report, failed, subject, settings);
  if (!subject.notWanted.empty()) {
    decision.refusal = subject.notWanted;
  } else if (subject.lineage.failed && failureFollowsProgram(*subject.lineage.failed, failed)) {
    decision.refusal = "it has failed the same way on other hardware, which points at the program";
  } else if (decision.refusal.empty() && spendsRetryBudget(failed, subject.lineage) &&
             subject.lineage.retries >= settings.limits.retriesPerRun) {
    decision.refusal = fmt::format("it has been retried {} (limits.retries_per_run)",
                                   counted(static_cast<size_t>(subject.lineage.retries), "time"));
  }
  if (isForced) decision.refusal.clear();
  if (decision.refusal.empty()) addResumption(report, subject, decision);
  if (!decision.refusal.empty()) decision.reason.clear();
  return decision;
}

}  // namespace inquest
