#include <fmt/format.h>

#include "bundle/format.h"
#include "investigate/kubernetes/attempts.h"
#include "investigate/kubernetes/triage.h"
#include "investigate/recording/run_history.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "server/node_reports.h"
#include "server/recalled_run.h"
#include "server/recorded_parts.h"
#include "server/revision.h"
#include "server/run_judge.h"
#include "server/saved_logs.h"

namespace inquest {
namespace {

bool isLivePod(const PodRecord& record) { return !record.isGone && !podHasEnded(record.pod); }

bool addAgentEvidence(Site& site, std::span<const PodRecord> pods, Instant now, Inquiry& inquiry) {
  JsonArray held;
  // The first pod to end on each node.
  std::map<std::string, const Json*> firstOnNode;
  for (const PodRecord& record : pods) {
    const std::string node = nodeOfPod(record.pod);
    for (const StoredObject& stored : site.store.objects("Allocation", objectUid(record.pod))) {
      // An agent speaks only for its own node.
      if (stored.uid != node) continue;
      held.emplace_back(JsonObject{{"pod", objectName(record.pod)},
                                   {"node", node},
                                   {"device_ids", valueAt(stored.object, "device_ids")},
                                   {"dra_devices", valueAt(stored.object, "dra_devices")}});
    }
    const Json*& first = firstOnNode[node];
    if (first == nullptr || momentOf(record.pod, now) < momentOf(*first, now)) first = &record.pod;
  }
  firstOnNode.erase("");
  bool hasAny = !held.empty();
  inquiry.look["held_devices"] = std::move(held);
  for (const auto& [node, pod] : firstOnNode) {
    const Json machine = machineOf(site, *pod);
    const Instant start = instantAt(*pod, "status.startTime").value_or(creationOf(*pod));
    // A pod that lives on may have hung long after its last restart.
    std::vector<BundledFile> files = agentsLookAt(site, node, machine, start, endOfPod(*pod).value_or(now));
    if (files.empty()) files = agentsLookAt(site, node, machine, start, momentOf(*pod, now));
    for (BundledFile& file : files) {
      inquiry.add(std::move(file));
      hasAny = true;
    }
  }
  return hasAny;
}

/// In inquest's own words: whoever may read events need not be allowed the logs.
std::string messageOf(const RunRecord& run) {
  const Json& verdict = valueAt(run.summary, "verdict");
  const auto plainAt = [&](std::string_view path, std::string_view lead) {
    return isNodeName(textAt(verdict, path)) ? fmt::format("{}{}", lead, textAt(verdict, path)) : std::string();
  };
  const bool isOfHardware = textAt(verdict, "domain") == "hardware";
  return fmt::format("{}/{} ({}){}{}. Revision {}; for the evidence: inquest diagnose run/{}",
                     textAt(verdict, "domain"), textAt(verdict, "cause"), textAt(verdict, "confidence"),
                     plainAt("node", " on "), isOfHardware ? plainAt("device.uuid", ", ") : "", run.revision, run.id);
}

/// The event's name holds the revision, so that a repeat after a crash makes no second one. False to try again.
bool announce(Site& site, const RunRecord& run, Instant now) {
  JsonObject subject = referenceTo(run.root);
  subject["namespace"] = run.space;
  const std::string time = formatRfc3339(std::chrono::floor<std::chrono::seconds>(now));
  const JsonObject event{{"apiVersion", "v1"},
                         {"kind", "Event"},
                         {"metadata", JsonObject{{"name", fmt::format("inquest.{}.{}", run.id, run.revision)}}},
                         {"involvedObject", subject},
                         {"reason", "Diagnosed"},
                         {"message", messageOf(run)},
                         {"type", textAt(run.summary, "verdict.cause") == "healthy" ? "Normal" : "Warning"},
                         {"source", JsonObject{{"component", "inquest"}}},
                         {"reportingComponent", "inquest"},
                         {"firstTimestamp", time},
                         {"lastTimestamp", time},
                         {"count", 1}};
  const auto made = site.cluster->api.create({eventsResource(), run.space}, event);
  const bool lacksPermission = !made && made.error().message.starts_with("forbidden;");
  site.noteState("writing of events", lacksPermission ? "forbidden; it needs the permission to create events" : "");
  return made || (made.error().status / 100 == 4 && made.error().status != 429);
}

RunState stateOfPods(const WorkloadObjects& objects, bool hasEnded) {
  const auto anyIs = [&](std::string_view phase) {
    return std::ranges::any_of(objects.pods, [&](const PodRecord& record) {
      return phaseOf(record.pod) == phase && (!record.isGone || podHasEnded(record.pod));
    });
  };
  if (ownerSucceeded(objects.root)) return RunState::kSucceeded;
  if (!hasEnded) return anyIs("Running") || anyIs("Succeeded") ? RunState::kRunning : RunState::kPending;
  if (ownerHasEnded(objects.root) || anyIs("Failed")) return RunState::kFailed;
  return anyIs("Succeeded") ? RunState::kSucceeded : RunState::kCancelled;
}

/// Whether a look at the ends of a few logs shows anything wrong. A short wait is not.
bool glanceShowsTrouble(Site& site, const Investigator& investigator, RunRecord& run, const WorkloadObjects& objects,
                        Recollection recollection, Instant now) {
  const auto isYoung = [&](const Json& object) { return now - creationOf(object) < site.settings.waitAfter; };
  const auto isStarting = [&](const PodRecord& record) {
    return isYoung(record.pod) && phaseOf(record.pod) == "Pending";
  };
  if (objects.pods.empty() ? isYoung(objects.root) : std::ranges::all_of(objects.pods, isStarting)) return false;
  recollection.logs = nullptr;
  recollection.budget.isGlance = true;
  recollection.volumes = &run.volumes;
  const auto inquiry = triageWorkload(*site.cluster, investigator, objects, {}, recollection, now);
  const Report& report = inquiry->judge();
  const bool onlyWaits =
      domainOf(report.verdict.cause) == Domain::kScheduling && std::ranges::any_of(objects.pods, isStarting);
  return report.verdict.cause != Cause::kHealthy && !onlyWaits;
}

}  // namespace

std::optional<Instant> judgeWorkload(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked) {
  const Instant now = currentTime();
  WorkloadObjects objects = recallWorkload(site, run, now);
  const bool hasEnded =
      ownerHasEnded(objects.root) || (workloadHasEnded(objects, now) && std::ranges::none_of(objects.pods, isLivePod));
  const bool isSettling = std::ranges::none_of(objects.pods, isLivePod) && !objects.pods.empty() && !hasEnded;
  auto due = scheduleRun(site, run, hasEnded, now);
  // The owner's own verdict follows its last pod's end.
  if (isSettling) due = std::min(*due, now + std::chrono::seconds(20));
  run.state = stateOfPods(objects, hasEnded);
  const bool isRootGone = objects.isRootGone;
  SavedLogs logs(site, run.id);
  const Recollection recollection{
      .logs = &logs,
      .budget = {site.runQuota() / 2},
      .volumes = &run.volumes,
      .addAgentEvidence = [&](std::span<const PodRecord> pods,
                              Inquiry& inquiry) { return addAgentEvidence(site, pods, now, inquiry); },
      .earlierPods =
          [&](const Json& pod) {
            std::vector<Json> pods;
            for (StoredPod& stored :
                 site.store.earlierPods({.run = run.id, .pod = pod}, sha256Of(programOf(pod)), creationOf(pod)))
              pods.push_back(std::move(stored.pod));
            return pods;
          },
      .isForOwner = true};
  const bool standsAccused = run.revision > 0 && textAt(run.summary, "verdict.cause") != "healthy";
  const bool wantsWhole = isAsked || standsAccused || (run.isTroubled && run.state != RunState::kSucceeded) ||
                          run.state == RunState::kFailed;
  if (!wantsWhole &&
      (hasEnded || isSettling || !glanceShowsTrouble(site, investigator, run, objects, recollection, now))) {
    // A look at it while it ran no longer describes it.
    if (hasEnded && run.revision == 0) run.summary = nullptr;
    return due;
  }
  const auto inquiry = triageWorkload(*site.cluster, investigator, std::move(objects), {}, recollection, now);
  logs.checkAllWasFound();
  addHistory(*inquiry, recordingOf(site, run), site.settings, now);
  if (const auto revision = revisionFor(run, inquiry->judge())) {
    inquiry->look["revision"] = std::max(*revision, 1);
    inquiry->look["final"] = run.isFinal;
    saveRevision(site, run, inquiry->conclude(), *revision);
  }
  const std::string cause = textAt(run.summary, "verdict.cause");
  if (cause == "cancelled" && hasEnded) run.state = RunState::kCancelled;
  if (run.announcedRevision < run.revision && cause != "cancelled" && !isRootGone) {
    // Were the event first, a crash could give its number to another verdict.
    site.store.settle(run, now);
    if (!announce(site, run, now)) return now + std::chrono::seconds(15);
    run.announcedRevision = run.revision;
  }
  return due;
}

}  // namespace inquest
