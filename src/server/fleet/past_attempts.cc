#include "server/fleet/past_attempts.h"

#include "fleet/precedents.h"
#include "kubernetes/object_facts.h"
#include "readers/attempts/attempt_lines.h"
#include "report/json_report.h"
#include "store/history.h"

namespace inquest {
namespace {

/// Sources number a run's attempts each in their own way, so they are told apart by their times.
class RunsAttempts {
 public:
  RunsAttempts(Site& site, const std::string& run) : site_(site), stored_(site.attempts.ofRun(run)), all_(stored_) {}

  /// The one of that time, which is this one if there is none yet.
  PastAttempt& like(PastAttempt seen) {
    const auto known = std::ranges::find_if(all_, [&](const PastAttempt& other) {
      return other.start == seen.start || (other.start < seen.end && seen.start < other.end);
    });
    if (known != all_.end()) return *known;
    seen.number = all_.empty() ? 0 : all_.back().number + 1;
    return all_.emplace_back(std::move(seen));
  }
  std::vector<PastAttempt>& all() { return all_; }

  void save() {
    for (size_t index = 0; index < all_.size(); ++index) {
      if (index >= stored_.size() || pastAttemptAsJson(all_[index]) != pastAttemptAsJson(stored_[index]))
        site_.attempts.put(all_[index]);
    }
  }

 private:
  Site& site_;
  std::vector<PastAttempt> stored_;
  std::vector<PastAttempt> all_;
};

/// Null unless the report is of an attempt that ended.
PastAttempt* takeReport(RunsAttempts& attempts, const RunRecord& run, const Json& report) {
  auto seen = attemptOfReport(run.id, report);
  if (!seen) return nullptr;
  const bool isAccounted = run.scheduler == Scheduler::kSlurm && !run.root.is_null();
  if (isAccounted) {
    const auto start = instantAt(run.root, "start");
    if (!start || std::ranges::count(attempts.all(), *start, &PastAttempt::start) == 0) return nullptr;
    seen->start = seen->end = *start;
  }
  PastAttempt& attempt = attempts.like(*seen);
  if (!isAccounted) attempt.end = std::max(attempt.end, seen->end);
  addVerdict(attempt, report);
  return &attempt;
}

void addNames(PastAttempt& attempt, const RunRecord& run) {
  if (!run.recipe.empty()) attempt.recipe = run.recipe;
  if (attempt.team.empty()) attempt.team = run.space.empty() ? run.user : run.space;
}

/// From the pods that did not fail, for a run that no report describes.
std::optional<PastAttempt> attemptOfPods(const RunRecord& run, const std::vector<StoredPod>& pods) {
  PastAttempt attempt{.run = run.id,
                      .outcome = run.state == RunState::kSucceeded ? Ending::kSucceeded : Ending::kCancelled};
  std::set<std::string> nodes;
  for (const StoredPod& stored : pods) {
    auto start = instantAt(stored.pod, "status.startTime");
    if (!start || nodeOfPod(stored.pod).empty() || phaseOf(stored.pod) == "Failed") continue;
    for (const Json& container : itemsAt(stored.pod, "status.containerStatuses"))
      start = std::max(start, instantAt(container, "state.terminated.startedAt"));
    nodes.insert(nodeOfPod(stored.pod));
    attempt.start = std::max(attempt.start, start.value_or(Instant()));
    attempt.end = std::max({attempt.end, attempt.start, endOfPod(stored.pod).value_or(Instant())});
  }
  attempt.nodes.assign(nodes.begin(), nodes.end());
  return nodes.empty() ? std::nullopt : std::optional(attempt);
}

int64_t countGpusOfPod(Site& site, const StoredPod& stored) {
  int64_t count = acceleratorsOf(stored.pod).count;
  for (const StoredObject& claim :
       claimsOf(stored.pod).empty() ? std::vector<StoredObject>() : site.store.objects("ResourceClaim", stored.uid))
    count += std::ssize(itemsAt(claim.object, "status.allocation.devices.results"));
  return count;
}

void addGpusOfPods(Site& site, const std::vector<StoredPod>& pods, PastAttempt& attempt) {
  int64_t count = 0;
  for (const StoredPod& stored : pods) {
    const auto start = instantAt(stored.pod, "status.startTime");
    // Times are whole seconds. A pod that ended as a longer attempt began was of the one before.
    const Instant end = endOfPod(stored.pod).value_or(Instant::max());
    const bool wasThere = start && *start <= attempt.end && (end > attempt.start || end == attempt.end);
    if (wasThere && std::ranges::count(attempt.nodes, nodeOfPod(stored.pod)) > 0) count += countGpusOfPod(site, stored);
  }
  if (count > 0) attempt.gpus = count;
}

/// By its agent or else by the GPU Operator's label, for a run that nothing recorded.
std::string driverOfNode(Site& site, const std::string& node, Instant time) {
  // The label can come late, and a state names no driver while that does not answer.
  constexpr std::chrono::hours kLabelsLag{1};
  constexpr size_t kMostStates = 20;
  std::string driver;
  for (const StoredObject& stored : site.store.revisionsBetween("Node", "node/" + node, time, time + kLabelsLag)) {
    if (stored.seen <= time || driver.empty())
      driver = objectLabel(stored.object, "nvidia.com/cuda.driver-version.full");
  }
  for (const StoredObject& stored : site.store.latestObjects("NodeState", "node/" + node, kMostStates, time)) {
    const NodeState state = nodeStateOf(stored.object);
    if (!state.devices.empty() && !state.devices.front().device.driverVersion.empty())
      driver = state.devices.front().device.driverVersion;
  }
  return driver;
}

}  // namespace

void noteAttemptsOfJob(Site& site, const std::string& run, const JobAttempts& job) {
  RunsAttempts attempts(site, run);
  for (PastAttempt& attempt : attemptsOfJob(run, job)) attempts.like(std::move(attempt));
  attempts.save();
}

void noteAttemptsOfRun(Site& site, const RunRecord& run, const Recording& recording) {
  const bool hasFailed = textAt(run.summary, "run.state") == "failed";
  // Anyone who may record could otherwise make up runs that fail on a node.
  const bool isOwnWord = run.root.is_null() && !std::ranges::all_of(recording.parts, &Part::isVouched);
  if ((!run.ended && !hasFailed) || isOwnWord) return;
  const Json report = hasFailed || run.root.is_null() ? site.filesOf(run.id).readReport() : Json();
  const RunRecord named = site.store.run(run.id).value_or(run);
  const std::vector<StoredPod> pods = site.store.podsOf(run.id);
  RunsAttempts attempts(site, run.id);
  takeReport(attempts, run, report);
  if (auto last = run.ended && run.state != RunState::kFailed ? attemptOfPods(run, pods) : std::nullopt)
    attempts.like(std::move(*last));
  for (PastAttempt& attempt : attempts.all()) {
    addNames(attempt, named);
    if (!attempt.gpus) addGpusOfPods(site, pods, attempt);
    if (!attempt.idleShare || &attempt == &attempts.all().back()) addRecording(attempt, recording);
    if (attempt.driver.empty() && !attempt.nodes.empty())
      attempt.driver = driverOfNode(site, attempt.nodes.front(), attempt.start);
  }
  attempts.save();
}

void addPrecedentsOf(Site& site, const RunRecord& run, Investigation& found) {
  if (found.reports.front().run.state != RunState::kFailed) return;
  RunsAttempts attempts(site, run.id);
  PastAttempt* failure = takeReport(attempts, run, reportAsJson(found.reports.front()));
  if (failure == nullptr) return;
  addNames(*failure, site.store.run(run.id).value_or(run));
  std::vector<PastAttempt> past = site.attempts.failuresAkinTo(*failure, kPrecedentsWindow);
  // Its own attempts may still be under the accounting's name for its recipe.
  for (PastAttempt& other : past) {
    if (other.run == run.id) other.recipe = failure->recipe;
  }
  addPrecedents(found, precedentsOf(*failure, past));
}

}  // namespace inquest
