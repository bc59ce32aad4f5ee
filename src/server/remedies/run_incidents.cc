#include "server/remedies/run_incidents.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "remedy/attempt_facts.h"
#include "remedy/policy.h"
#include "server/remedies/faults.h"
#include "server/remedies/polyaxon_queue.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

/// Older failures come into sight when a server is first started, and their owners have long moved on.
constexpr std::chrono::hours kFreshFailure(1);

bool isUndecided(IncidentState state) {
  return state != IncidentState::kActing && state != IncidentState::kDone && state != IncidentState::kRejected &&
         state != IncidentState::kFailed && state != IncidentState::kClosed;
}

Incident incidentOfRun(const RunRecord& run, const AttemptFacts& attempt, bool waits) {
  const std::string target =
      run.scheduler == Scheduler::kSlurm ? "slurm/" + run.name : lowerCased(run.kind) + "/" + run.name;
  return {.id = fmt::format("{}.{}-{}", run.id, waits ? "wait" : "failure", attempt.number),
          .kind = waits ? IncidentKind::kWait : IncidentKind::kFailure,
          .scheduler = run.scheduler,
          .opened = currentTime(),
          .cause = attempt.cause,
          .title = fmt::format("{} {}: {}/{}", target, waits ? "is not scheduled" : "has failed",
                               nameOf(domainOf(attempt.cause)), nameOf(attempt.cause)),
          .target = target,
          .run = run.id,
          .revision = run.revision,
          .space = run.space,
          .user = run.user,
          .node = isMachineFault(attempt.cause) && isNodeName(attempt.suspectNode) ? attempt.suspectNode : "",
          .device = isMachineFault(attempt.cause) && isNodeName(attempt.suspectDevice) ? attempt.suspectDevice : "",
          .attempt = waits ? std::nullopt : std::optional(attempt)};
}

std::optional<int64_t> recordedPeak(Site& site, const RunRecord& run) {
  constexpr int kMostRunsBack = 10;
  std::vector<StoredPod> pods = site.store.podsOf(run.id);
  for (int back = 0; back < kMostRunsBack && !pods.empty(); ++back) {
    const auto found =
        std::ranges::find_if(pods, [](const StoredPod& stored) { return podUsesAccelerator(stored.pod); });
    const StoredPod main = found == pods.end() ? pods.front() : *found;
    pods = site.store.earlierPods(main, sha256Of(programOf(main.pod)), creationOf(main.pod));
    if (pods.empty()) break;
    site.refresh(pods.front().run);
    const auto bundle = site.filesOf(pods.front().run).readLatestBundle(BundleOrigin::kAnyone).value_or(std::nullopt);
    if (const auto peak =
            bundle ? peakMemoryIn(*bundle, factsOfReport(storedReportOf(site, pods.front().run)).cause) : std::nullopt)
      return peak;
  }
  return std::nullopt;
}

std::optional<AttemptFacts> failureBefore(Site& site, const Incident& incident) {
  for (const Incident& earlier :
       site.incidents.list({.followUpRun = incident.run, .kind = IncidentKind::kFailure}, 10)) {
    if (earlier.number < incident.number) return earlier.attempt;
  }
  return std::nullopt;
}

bool schedulerAnswers(const Site& site, Scheduler scheduler) {
  if (scheduler == Scheduler::kSlurm) return slurmFor(site.settings).run({"scontrol", "ping"}).has_value();
  return !site.cluster || site.cluster->api.getPath("/version").has_value();
}

RetryPlan tooEarly(const Incident& incident, std::string why) { return {{incident.target, {}, std::move(why)}, true}; }

/// Why a failure's plan would be made on too little.
std::string awaitedFor(const Incident& incident, const RunRecord& run, const std::optional<Incident>& fault,
                       Instant now) {
  // A platform's report of the fault can follow the job's own error by minutes.
  if (domainOf(incident.cause) == Domain::kUndetermined && !run.isFinal && run.ended)
    return "later evidence may still show the cause";
  const bool isBeingExcluded = fault &&
                               (fault->state == IncidentState::kOpen || fault->state == IncidentState::kActing) &&
                               now - fault->opened < std::chrono::seconds(30);
  return isBeingExcluded ? "its device is being excluded" : "";
}

}  // namespace

Json storedReportOf(const Site& site, const std::string& run) { return site.filesOf(run).readReport(); }

std::optional<Incident> faultBehind(Site& site, const Incident& failure) {
  if (failure.node.empty()) return std::nullopt;
  for (Incident& fault : site.incidents.list({.node = failure.node, .kind = IncidentKind::kFault}, 100)) {
    if (fault.device.empty() || fault.device == failure.device || fault.run == failure.run) return std::move(fault);
  }
  return std::nullopt;
}

void noteIncidentsOfRun(Site& site, const RunRecord& run) {
  const auto cause = enumNamed<Cause>(textAt(run.summary, "verdict.cause")).value_or(Cause::kHealthy);
  if (site.isDemo || run.root.is_null() || cause == Cause::kHealthy || cause == Cause::kCancelled) return;
  const AttemptFacts attempt = factsOfReport(storedReportOf(site, run.id));
  if (attempt.end && currentTime() - *attempt.end > site.settings.retry.verifyFor + kFreshFailure) return;
  if (domainOf(cause) <= Domain::kPlatform) noteFaultOfRun(site, run);
  const bool waits =
      attempt.state == RunState::kPending && attempt.nodes.empty() && run.scheduler == Scheduler::kKubernetes;
  if (!waits && attempt.state != RunState::kFailed) return;
  const Incident seen = incidentOfRun(run, attempt, waits);
  const auto known = site.incidents.find(seen.id);
  if (!waits && (!known || known->revision != run.revision)) queueForPolyaxon(site, seen);
  if (site.incidents.open(seen)) return;
  if (!known || (known->revision == run.revision && (waits || !isUndecided(known->state) || !known->due))) return;
  site.incidents.change(seen.id, [&](Incident& incident) {
    // The run may have ended, or its verdict become final.
    if (incident.state == IncidentState::kWaiting) incident.due = seen.opened;
    if (std::exchange(incident.revision, seen.revision) == seen.revision) return;
    std::tie(incident.cause, incident.title, incident.node, incident.device, incident.attempt) =
        std::tie(seen.cause, seen.title, seen.node, seen.device, seen.attempt);
    if (!isUndecided(incident.state)) return;
    incident.state = IncidentState::kOpen;
    incident.due = seen.opened;
  });
}

RetryPlan planForRun(Site& site, Incident& incident, const Acting& acting) {
  const Instant now = currentTime();
  const auto run = site.store.run(incident.run);
  const Json report = storedReportOf(site, incident.run);
  const AttemptFacts latest = factsOfReport(report);
  const bool isWait = incident.kind == IncidentKind::kWait;
  const bool isAsItWas =
      isWait ? latest.state == RunState::kPending
             : latest.state == RunState::kFailed && incident.attempt && latest.number == incident.attempt->number;
  if (!run || !isAsItWas) return {{incident.target, isWait ? "It no longer waits." : "It has gone on by itself."}};
  const auto fault = faultBehind(site, incident);
  if (std::string awaited = isWait ? "" : awaitedFor(incident, *run, fault, now); !awaited.empty())
    return tooEarly(incident, std::move(awaited));
  const auto resubmitter = incident.scheduler == Scheduler::kSlurm
                               ? slurmResubmitter(run->name, {}, acting)
                               : workloadResubmitter(incident.target, incident.space, {}, acting);
  // The scheduler may be away, or may have forgotten the run for good.
  if (!resubmitter)
    return {{incident.target, {}, resubmitter.error().message}, !schedulerAnswers(site, incident.scheduler)};
  const RetrySubject& subject = (*resubmitter)->subject;
  if (incident.scheduler == Scheduler::kSlurm) incident.space = subject.space;
  if (const std::string uid = (*resubmitter)->uid(); !uid.empty() && uid != run->id)
    return {{incident.target, "It has been submitted anew under its name."}};
  RetryPlan planned = planRetry(**resubmitter,
                                {.report = report,
                                 .fault = fault ? fault->fault : std::nullopt,
                                 .earlier = failureBefore(site, incident),
                                 .peak = [&] { return recordedPeak(site, *run); }},
                                acting);
  if (isWait || planned.plan.steps.empty()) return planned;
  if (const auto end = endOfBackOff(latest, subject.lineage.retries, site.settings.retry); end > now)
    return tooEarly(incident,
                    "it backs off until " + formatRfc3339(std::chrono::ceil<std::chrono::seconds>(end.value_or(now))));
  if (latest.end && incident.opened - *latest.end > kFreshFailure) planned.plan.needsPerson = true;
  return planned;
}

}  // namespace inquest
