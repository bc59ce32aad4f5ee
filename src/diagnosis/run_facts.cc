#include "diagnosis/run_facts.h"

#include <map>

namespace inquest {
namespace {

void takeFromRecords(Run& run, const RunRecords& records) {
  if (run.id.empty()) run.id = records.id;
  // Among several revisions or pods, the later state wins.
  const auto lateness = [](RunState state) {
    constexpr std::array kOrder = {RunState::kUnknown,   RunState::kPending,   RunState::kRunning,
                                   RunState::kSucceeded, RunState::kCancelled, RunState::kFailed};
    return std::ranges::find(kOrder, state) - kOrder.begin();
  };
  std::map<std::string, RunState> states;
  for (const CitedWorkload& member : records.members) {
    const Workload& workload = *member.workload;
    if (workload.scheduler != Scheduler::kNone) run.scheduler = workload.scheduler;
    if (workload.attempt) run.attempt = workload.attempt;
    if (lateness(workload.state) > lateness(run.state)) run.state = workload.state;
    run.cluster = std::max(run.cluster, workload.cluster);
    run.space = std::max(run.space, workload.space);
    run.user = std::max(run.user, workload.user);
    run.image = std::max(run.image, workload.image);
    run.modelRevision = std::max(run.modelRevision, workload.modelRevision);
    if (lateness(workload.state) > lateness(states[workload.pod])) states[workload.pod] = workload.state;
  }
  // One pod that has finished does not end the run.
  const bool someGoOn = std::ranges::any_of(
      states, [](const auto& entry) { return !entry.first.empty() && entry.second == RunState::kRunning; });
  if (run.state == RunState::kSucceeded && someGoOn && states[""] != RunState::kSucceeded)
    run.state = RunState::kRunning;
}

RunState stateAfter(const FirstCause& failure, RunState recorded) {
  const Cause cause = failure.event->cause();
  if (failure.isStall() || (recorded == RunState::kRunning && (cause == Cause::kStalled || failure.event->log->flight)))
    return recorded;
  if (recorded == RunState::kRunning && cause == Cause::kNumerical && !failure.event->seen->exception) return recorded;
  if (recorded == RunState::kPending && failure.event->rule->scheduler) return recorded;
  const bool waits = failure.event->rule->scheduler == Scheduler::kKubernetes &&
                     domainOf(cause) == Domain::kScheduling && cause != Cause::kTimeLimit;
  if (waits && recorded == RunState::kUnknown) return RunState::kPending;
  return cause == Cause::kCancelled || recorded == RunState::kCancelled ? RunState::kCancelled : RunState::kFailed;
}

}  // namespace

Run describeRun(const RunLogs& logs, const std::vector<Attempt>& attempts, const Attempt& judged,
                const std::optional<FirstCause>& failure) {
  Run run;
  run.id = logs.id;
  for (const Log* log : logs.logs) run.scheduler = log->scheduler ? log->scheduler : run.scheduler;
  if (attempts.size() > 1) run.attempt = judged.number;
  takeFromRecords(run, judged.records);
  run.start = judged.start;
  // A count that starts afresh in each epoch does not show where the run began.
  if (!judged.progress.stepsEpoch) run.firstStep = judged.progress.firstStep;
  run.lastStep = judged.progress.lastStep;
  run.stepsEpoch = judged.progress.stepsEpoch;
  run.lastLoss = judged.progress.lastLoss;
  run.stepSeconds = judged.progress.stepSeconds;
  for (const Attempt& attempt : attempts) {
    if (attempt.number <= judged.number && attempt.progress.checkpoint) run.checkpoint = attempt.progress.checkpoint;
  }
  if (failure) {
    run.state = stateAfter(*failure, run.state);
  } else if (judged.finish != nullptr || judged.progress.reachedTotal) {
    run.state = RunState::kSucceeded;
  }
  if (run.state >= RunState::kFailed && run.state != RunState::kUnknown) run.end = judged.end;
  return run;
}

std::vector<Allocation> allocationOf(const Attempt& attempt, const Inventory& inventory) {
  std::vector<Allocation> places = attempt.placements.allocation();
  // A pod's name, else the node's.
  std::map<std::string, Allocation*> byPod;
  for (Allocation& place : places) {
    byPod[place.pod.empty() ? shortHost(place.node) : place.pod] = &place;
    for (Device& device : place.devices) device = inventory.complete({place.node, device}).device;
  }
  for (const HeldDevice& held : attempt.held) {
    const auto place = byPod.find(held.pod.empty() ? shortHost(held.node) : held.pod);
    if (place == byPod.end() || !held.device.known()) continue;
    std::vector<Device>& devices = place->second->devices;
    const auto same = std::ranges::find_if(
        devices, [&](const Device& device) { return !device.dra && sameDevice(device, held.device).value_or(false); });
    (same == devices.end() ? devices.emplace_back() : *same).fillFrom(held.device);
  }
  return places;
}

}  // namespace inquest
