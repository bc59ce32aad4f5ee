#include "server/dashboard/sample_incidents.h"

#include <fmt/format.h>

#include "readers/document.h"
#include "server/remedies/server_journal.h"

namespace inquest {
namespace {

/// Opened just after the sample run of that name failed.
Incident sampleIncidentOf(Site& site, const std::string& label, IncidentKind kind) {
  const std::vector<RunRecord> runs = site.store.runs({}, 100);
  const auto run = std::ranges::find(runs, label, &RunRecord::label);
  if (run == runs.end()) throw StoreError("the sample run " + label + " is missing");
  const bool isFault = kind == IncidentKind::kFault;
  const std::string node = isFault ? textAt(run->summary, "verdict.node") : "";
  return {.id = fmt::format("sample-{}-{}", nameOf(kind), label),
          .kind = kind,
          .scheduler = Scheduler::kSlurm,
          .opened = instantAt(run->summary, "run.end").value_or(run->created) + std::chrono::seconds(3),
          .cause = enumNamed<Cause>(textAt(run->summary, "verdict.cause")).value_or(Cause::kNoEvidence),
          .title = textAt(run->summary, "verdict.title"),
          .target = isFault ? "node/" + node : "slurm/" + textAt(run->summary, "run.id"),
          .run = run->id,
          .revision = run->revision,
          .space = "gpu",
          .user = isFault ? "" : run->user,
          .node = node,
          .device = isFault ? textAt(run->summary, "verdict.device.uuid") : ""};
}

void storeSampleIncident(Site& site, Incident incident, IncidentState state, const std::string& approver = {}) {
  incident.state = state;
  incident.approver = approver;
  JournalEntry entry{.time = incident.opened + std::chrono::minutes(2),
                     .node = incident.node,
                     .action = "approve",
                     .detail = incident.plan.summary,
                     .actor = approver,
                     .subject = incident.target,
                     .run = incident.run,
                     .incident = incident.id,
                     .approver = approver};
  if (!approver.empty()) site.incidents.note(entry);
  entry.actor = kServerActor;
  for (auto& [step, command, outcome] : incident.plan.steps) {
    if (state != IncidentState::kDone) break;
    entry.action = nameOf(step.kind);
    entry.detail = step.why;
    for (const StepResult result : {StepResult::kStarted, StepResult::kDone}) {
      entry.time += std::chrono::seconds(1);
      entry.result = result;
      outcome.result = result;
      site.incidents.note(entry);
    }
  }
  site.incidents.open(incident);
  site.incidents.change(incident.id, [](Incident& stored) { stored.due.reset(); });
}

void addRecoveredSample(Site& site) {
  Incident incident = sampleIncidentOf(site, "long-context", IncidentKind::kFailure);
  incident.plan = {
      .summary = "Resubmit it with half the batch and twice the accumulation, which keeps the global batch.",
      .steps = {{{.kind = StepKind::kSubmit, .why = "it ran out of GPU memory", .subject = incident.target},
                 {"sbatch", "--export=ALL,BATCH_SIZE=8,ACCUMULATION=2", "train.sbatch"}}},
      .changes = {{"BATCH_SIZE", "16", "8"}, {"ACCUMULATION", "1", "2"}},
      .followUp = "slurm/4131"};
  incident.followUpRun = sampleIncidentOf(site, "long-context-retry", IncidentKind::kFailure).run;
  incident.recovery = {.outcome = RecoveryOutcome::kRecovered,
                       .isFinal = true,
                       .summary = "slurm/4131 took up the work, and got past the step at which it had failed.",
                       .followUp = "slurm/4131",
                       .failed = incident.target,
                       .placement = {std::nullopt, "no device was suspected"},
                       .resumption = {true, "it began at the last checkpoint, and not at step 0"},
                       .progress = {true, "it ran to its end"},
                       .nodes = {"gpu-001"},
                       .timeLost = std::chrono::minutes(8)};
  storeSampleIncident(site, incident, IncidentState::kDone, "sample");
}

void addLostGpuSamples(Site& site) {
  Incident fault = sampleIncidentOf(site, "lost-gpu", IncidentKind::kFault);
  fault.plan = {.summary = fmt::format("Drain {}, so that no further job gets its lost GPU.", fault.node),
                .steps = {{{.kind = StepKind::kDrain, .node = fault.node, .why = "its kernel reported Xid 79"},
                           {"scontrol", "update", "nodename=" + fault.node, "state=drain", "reason=inquest: Xid 79"}}}};
  storeSampleIncident(site, fault, IncidentState::kDone, "sample-admin");

  Incident failed = sampleIncidentOf(site, "lost-gpu", IncidentKind::kFailure);
  const auto step = [&](StepKind kind, const std::string& why, const Command& command) {
    return PlannedStep{{.kind = kind, .why = why, .subject = failed.target}, command};
  };
  failed.plan = {.summary = fmt::format("Requeue it away from {}, to resume from its last checkpoint.", fault.node),
                 .steps = {step(StepKind::kRequeue, "it is held, so that it cannot start on the same node",
                                {"scontrol", "requeuehold", "4182"}),
                           step(StepKind::kUpdateJob, "that node has the lost GPU",
                                {"scontrol", "update", "jobid=4182", "excnodelist=" + fault.node}),
                           step(StepKind::kReleaseJob, "it may now start", {"scontrol", "release", "4182"})},
                 .changes = {{"excluded nodes", "", fault.node}}};
  storeSampleIncident(site, failed, IncidentState::kProposed);
}

}  // namespace

void addSampleIncidents(Site& site) {
  site.store.transact([&] {
    addRecoveredSample(site);
    addLostGpuSamples(site);
  });
}

}  // namespace inquest
