#include "execute/retry/verify.h"

#include <fmt/format.h>

#include "execute/retry/resubmitter.h"
#include "execute/retry/workload_copy.h"
#include "investigate/investigate.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "remedy/attempt_facts.h"
#include "remedy/recovery.h"
#include "report/json_report.h"
#include "store/file_journal.h"

namespace inquest {
namespace {

Result<AttemptFacts> factsOfTarget(const std::string& target, AttemptChoice choice, const Settings& settings) {
  ReadProgress progress;
  return investigate({.targets = {target}, .settings = settings, .choice = choice}, progress)
      .and_then([&](const Investigation& found) -> Result<AttemptFacts> {
        if (found.reports.size() > 1) return failure(target + " holds several runs; name one");
        return factsOfReport(reportAsJson(found.reports.front()));
      });
}

Lineage lineageOfTarget(const std::string& target, const Settings& settings) {
  const std::string kind = target.substr(0, target.find('/'));
  if (kind == target || kind == "run") return {};
  if (kind == "polyaxon") return lineageOfPolyaxonRun(target, settings);
  if (kind == "slurm") return lineageOfSlurmJob(target.substr(kind.size() + 1), settings);
  const auto cluster = Cluster::open(settings.kubernetes);
  const auto resource = cluster ? (*cluster)->discovery.named(kind) : std::nullopt;
  if (!resource) return {};
  const ApiClient& api = (*cluster)->api;
  return lineageOfWorkload(api.get({*resource, api.access().space, target.substr(kind.size() + 1)}).value_or(Json()));
}

struct FailedBefore {
  AttemptFacts facts;
  std::string target;
};

/// An attempt of its own that failed comes before one that it is a copy of.
Result<FailedBefore> findFailure(const VerifyRequest& request, const AttemptFacts& followUp, const Settings& settings) {
  if (request.failed) return FailedBefore{*request.failed, request.after};
  const bool isOfItself = request.after == request.target || (request.after.empty() && followUp.number > 0);
  const std::string target = isOfItself ? request.target : request.after;
  const Lineage lineage = target.empty() ? lineageOfTarget(request.target, settings) : Lineage();
  if (lineage.failed) return FailedBefore{*lineage.failed, lineage.rung > 0 ? lineage.origin : lineage.previous};
  if (lineage.rung > 0) return FailedBefore{{}, lineage.origin};
  if (target.empty() && lineage.previous.empty())
    return failure(fmt::format(
        "{} is no copy that inquest made, and shows no earlier attempt; name the run that failed with --after",
        request.target));
  const std::string named = target.empty() ? lineage.previous : target;
  return factsOfTarget(named, isOfItself ? AttemptChoice::kBeforeLatest : AttemptChoice::kTelling, settings)
      .and_then([&](AttemptFacts facts) -> Result<FailedBefore> {
        if (facts.cause == Cause::kHealthy || (isOfItself && facts.number == followUp.number))
          return failure(named + " shows no failure to recover from");
        return FailedBefore{std::move(facts), named};
      });
}

void keepResult(const Recovery& recovery, const Settings& settings) {
  FileJournal journal(settings);
  const std::string key = fmt::format("{}/verify/{}", recovery.followUp, nameOf(recovery.outcome));
  if (std::ranges::count(journal.entriesOfRuns(), key, &JournalEntry::key) == 0) {
    const auto noted = journal.note({.time = currentTime(),
                                     .action = "verify",
                                     .reason = std::string(nameOf(recovery.outcome)),
                                     .detail = recovery.summary,
                                     .key = key,
                                     .actor = loginName(),
                                     .subject = recovery.followUp,
                                     .run = recovery.failed},
                                    {});
    if (!noted) say("the result is not journaled: " + noted.error().message);
  }
  for (const std::string& target : std::set{recovery.failed, recovery.followUp}) {
    if (!target.starts_with("polyaxon/")) continue;
    if (const auto attached = attachRecoveryToPolyaxon(target, recovery, settings); !attached)
      say("the result is not attached: " + attached.error().message);
  }
}

}  // namespace

Duration pauseAfter(Duration age) {
  return std::clamp<Duration>(age / 20, std::chrono::seconds(1), std::chrono::minutes(5));
}

Result<Recovery> verifyRecovery(const VerifyRequest& request, const Settings& settings) {
  const Instant start = currentTime();
  // Only the live run shows each attempt. A server's record does for a copy, also after its pods are gone.
  auto followUp = factsOfTarget(request.target, AttemptChoice::kLatest, settings);
  const bool isLive = followUp.has_value();
  if (!isLive) followUp = factsOfTarget(request.target, AttemptChoice::kTelling, settings);
  if (!followUp) return tl::unexpected(followUp.error());
  const auto failed = findFailure(request, *followUp, settings);
  if (!failed) return tl::unexpected(failed.error());
  while (true) {
    // Just after a requeue, the records still show only the attempt that failed.
    const bool isNotYetThere = failed->target == request.target && !isLaterAttempt(*followUp, failed->facts);
    Recovery recovery =
        judgeRecovery(failed->facts, isNotYetThere ? AttemptFacts{.state = RunState::kPending} : *followUp);
    recovery.followUp = request.target;
    recovery.failed = failed->target;
    if (recovery.isFinal) keepResult(recovery, settings);
    if (recovery.isFinal || !request.waits || currentTime() - start > settings.retry.verifyFor) return recovery;
    pauseFor(pauseAfter(currentTime() - start), {});
    // A look that fails says nothing of the run.
    followUp = factsOfTarget(request.target, isLive ? AttemptChoice::kLatest : AttemptChoice::kTelling, settings)
                   .value_or(*followUp);
  }
}

}  // namespace inquest
