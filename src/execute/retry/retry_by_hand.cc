#include "execute/retry/retry_by_hand.h"

#include <fmt/format.h>

#include "base/text.h"
#include "execute/capacity/capacity.h"
#include "execute/retry/retry_plan.h"
#include "execute/retry/verify.h"
#include "investigate/server_access.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "remedy/attempt_facts.h"
#include "remedy/declaration.h"
#include "report/json_report.h"
#include "store/file_journal.h"

namespace inquest {
namespace {

/// As its scheduler names it. The namespace goes into the settings.
Result<std::string> schedulersTargetOf(const std::string& target, Settings& settings) {
  if (!target.starts_with("run/")) return target;
  if (settings.server.url.empty()) return failure(target + " needs --server; or name the job as its scheduler does");
  return serverFor(settings)
      .run(target.substr(target.find('/') + 1))
      .and_then([&](const Json& run) -> Result<std::string> {
        if (run.is_null()) return failure(target + ": the server has no such run that you may see");
        if (textAt(run, "scheduler") == "slurm") return "slurm/" + textAt(run, "name");
        if (textAt(run, "scheduler") != "kubernetes")
          return failure(target + " was started by no scheduler, so run its command again");
        settings.kubernetes.space = textAt(run, "namespace");
        return fmt::format("{}/{}", lowerCased(textAt(run, "kind")), textAt(run, "name"));
      });
}

void mergePlan(Plan& all, Plan next) {
  if (all.target.empty()) {
    all = std::move(next);
    return;
  }
  all.summary += " " + next.summary;
  if (!next.refusal.empty())
    all.refusal += fmt::format("{}{}: {}", all.refusal.empty() ? "" : "; ", next.target, next.refusal);
  all.steps.insert(all.steps.end(), next.steps.begin(), next.steps.end());
  all.changes.insert(all.changes.end(), next.changes.begin(), next.changes.end());
  for (std::string& note : next.notes) {
    if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(std::move(note));
  }
  if (!next.followUp.empty()) all.followUp = next.followUp;
}

class Retrier {
 public:
  Retrier(const RetryRequest& request, const Settings& settings, ResubmitOptions options, const Cluster* cluster)
      : request_(request),
        settings_(settings),
        options_(std::move(options)),
        journal_(settings),
        acting_{settings, cluster, journal_, loginName()} {}

  /// One that has failed, or each rung of one that waits.
  Result<void> retry(std::string target) {
    std::optional<VerifyRequest> followUp;
    for (const Instant start = currentTime();;) {
      AttemptFacts attempt;
      bool isWait = false;
      auto planned = plan(target, followUp.has_value(), attempt, isWait);
      if (!planned) return tl::unexpected(planned.error());
      Plan& plan = planned->plan;
      const bool goesOn = request_.waits && currentTime() - start < settings_.retry.verifyFor;
      if (planned->isEarly && goesOn && (isWait || !followUp)) {
        pauseFor(pauseAfter(currentTime() - start), {});
        continue;
      }
      if (followUp && !isWait) break;
      carryOut(plan);
      const bool isDone = plan.applied && standingOf(plan).result == StepResult::kDone && !plan.followUp.empty();
      if (isDone)
        followUp = {plan.followUp, followUp ? followUp->after : plan.target, request_.waits,
                    followUp ? followUp->failed : std::nullopt};
      if (isDone && !isWait) followUp->failed = attempt;
      target = plan.followUp;
      mergePlan(result_.plan, std::move(plan));
      if (!isDone) return {};
      if (!goesOn || acting_.cluster == nullptr) break;
      say(fmt::format("{} is submitted; waiting for it", target));
    }
    if (followUp && !followUp->failed) followUp->after.clear();
    if (followUp) followUps_.push_back(std::move(*followUp));
    return {};
  }

  Retried finish() {
    for (const VerifyRequest& followUp : followUps_) {
      auto recovery = verifyRecovery(followUp, settings_);
      result_.recoveries.push_back(
          recovery ? std::move(*recovery) : Recovery{.summary = recovery.error().message, .followUp = followUp.target});
    }
    return std::move(result_);
  }

 private:
  FoundResubmitter resubmitterOf(const std::string& target) const {
    if (target.starts_with("slurm/")) return slurmResubmitter(target.substr(target.find('/') + 1), options_, acting_);
    if (target.starts_with("polyaxon/")) return polyaxonResubmitter(target, options_, acting_);
    return workloadResubmitter(target, acting_.cluster->api.access().space, options_, acting_);
  }

  Result<Investigation> look(const std::string& target, AttemptChoice choice) const {
    ReadProgress progress;
    return investigate({.targets = {target}, .settings = settings_, .wantsBundle = true, .choice = choice}, progress);
  }

  std::optional<int64_t> measuredPeak(const Resubmitter& resubmitter) const {
    constexpr int kMostRunsBack = 5;
    if (request_.peakMemory) return request_.peakMemory;
    std::vector<Json> pods = resubmitter.pods();
    for (int back = 0; back < kMostRunsBack && !pods.empty(); ++back) {
      const auto main = std::ranges::find_if(pods, podUsesAccelerator);
      pods =
          findEarlierPods(acting_.cluster->api, main == pods.end() ? pods.front() : *main, {objectUid(pods.front())});
      const auto found =
          pods.empty() ? failure("none") : look("pod/" + objectName(pods.front()), AttemptChoice::kTelling);
      if (const auto peak = found && found->bundle ? peakMemoryIn(*found->bundle, found->reports.front().verdict.cause)
                                                   : std::nullopt)
        return peak;
    }
    return std::nullopt;
  }

  Result<RetryPlan> plan(const std::string& target, bool isOwnCopy, AttemptFacts& attempt, bool& isWait) {
    const auto resubmitter = resubmitterOf(target);
    if (!resubmitter) return tl::unexpected(resubmitter.error());
    isWait = (*resubmitter)->waitFacts().has_value();
    if (isOwnCopy && !isWait) return RetryPlan();
    const auto found = look((*resubmitter)->subject.target, isWait ? AttemptChoice::kLatest : AttemptChoice::kTelling);
    if (!found) return tl::unexpected(found.error());
    const Report& report = found->reports.front();
    RetryCase known{.report = reportAsJson(report),
                    .mayExclude = true,
                    .peak = [&] { return measuredPeak(**resubmitter); },
                    .forcedBecause = isOwnCopy ? "" : request_.action.reason};
    attempt = factsOfReport(known.report);
    if (found->bundle && !isWait && isMachineFault(attempt.cause))
      known.fault = provenFaultOf(report, *found->bundle, acting_);
    return planRetry(**resubmitter, known, acting_);
  }

  void carryOut(Plan& plan) const {
    if (!request_.action.apply) {
      previewPlan(plan, acting_);
    } else if (!plan.steps.empty()) {
      applyPlanPatiently(plan, acting_);
    }
  }

  const RetryRequest& request_;
  const Settings& settings_;
  ResubmitOptions options_;
  FileJournal journal_;
  Acting acting_;
  Retried result_;
  std::vector<VerifyRequest> followUps_;
};

/// The job itself by its number, or an array's failed tasks.
Result<std::vector<std::string>> slurmTargetsOf(const std::string& target, const Settings& settings) {
  ReadProgress progress;
  return investigate({.targets = {target}, .settings = settings}, progress).map([&](const Investigation& found) {
    std::vector<std::string> targets;
    for (const Report& report : found.reports) {
      if (found.reports.size() == 1 || report.run.state == RunState::kFailed)
        targets.push_back("slurm/" + report.run.id);
    }
    return targets;
  });
}

}  // namespace

Result<Retried> retryByHand(const RetryRequest& request, const Settings& settings) {
  if (request.action.force == request.action.reason.empty()) return failure("--force and --reason go together");
  if (request.waits && !request.action.apply) return failure("--wait needs --apply");
  ResubmitOptions options{.presets = request.presets, .restarts = request.restarts};
  if (!request.declarationFile.empty()) {
    auto declared =
        readRegularFile(request.declarationFile, kLargestDeclaration).and_then([&](const std::string& text) {
          return parseDeclaration(text, request.declarationFile);
        });
    if (!declared) return tl::unexpected(declared.error());
    options.declaration = std::move(*declared);
  }
  Settings own = settings;
  const auto target = schedulersTargetOf(request.action.target, own);
  if (!target) return tl::unexpected(target.error());
  const bool isSlurms = target->starts_with("slurm/");
  const bool needsCluster = !isSlurms && !target->starts_with("polyaxon/");
  const auto cluster = needsCluster ? Cluster::open(own.kubernetes) : nullptr;
  const auto targets = isSlurms ? slurmTargetsOf(*target, own) : std::vector{*target};
  if (!cluster || !targets) return tl::unexpected(cluster ? targets.error() : cluster.error());
  if (targets->empty())
    return Retried{{*target, fmt::format("No task of {} has failed, so there is nothing to retry.", *target)}};
  Retrier retrier(request, own, std::move(options), cluster->get());
  for (const std::string& one : *targets) {
    if (const auto retried = retrier.retry(one); !retried) return tl::unexpected(retried.error());
  }
  Retried result = retrier.finish();
  if (targets->size() > 1) result.plan.target = *target;
  return result;
}

}  // namespace inquest
