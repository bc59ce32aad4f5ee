#include "investigate/past/attempt_of_run.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "investigate/recording/run_document.h"
#include "readers/attempts/precedents_document.h"
#include "remedy/attempt_facts.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

Symptom symptomOfCause(Cause cause) {
  if (isMachineFault(cause) || cause == Cause::kNodeLost || cause == Cause::kDeviceError) return Symptom::kDevice;
  // A GPU that computes wrongly looks like either of the first two.
  const bool mayBeNodes = cause == Cause::kKernelFault || cause == Cause::kNumerical || cause == Cause::kStorageIo ||
                          cause == Cause::kNetworkConfig || domainOf(cause) >= Domain::kUndetermined;
  return mayBeNodes ? Symptom::kUnknown : Symptom::kApplication;
}

void setFailure(PastAttempt& attempt, Cause cause) {
  const bool wasTakenAway = cause == Cause::kPreempted || cause == Cause::kEvicted || cause == Cause::kCancelled ||
                            domainOf(cause) == Domain::kScheduling;
  attempt.cause = cause;
  attempt.outcome = wasTakenAway ? Ending::kCancelled : Ending::kFailed;
  attempt.symptom = wasTakenAway ? std::nullopt : std::optional(symptomOfCause(cause));
}

std::optional<Cause> causeOfJobState(std::string_view state) {
  if (state == "OUT_OF_MEMORY") return Cause::kHostOom;
  if (isOneOf(state, {"NODE_FAIL", "BOOT_FAIL"})) return Cause::kNodeLost;
  if (isOneOf(state, {"TIMEOUT", "DEADLINE"})) return Cause::kTimeLimit;
  if (state == "PREEMPTED") return Cause::kPreempted;
  // Many jobs requeue themselves before their time is up.
  return isOneOf(state, {"CANCELLED", "REQUEUED"}) ? std::optional(Cause::kCancelled) : std::nullopt;
}

std::optional<double> unsavedShareOf(const AttemptFacts& facts) {
  const int64_t first = facts.firstStep.value_or(0);
  if (!facts.checkpointStep || !facts.lastStep || *facts.lastStep <= first) return std::nullopt;
  const auto last = static_cast<double>(*facts.lastStep);
  return std::clamp((last - static_cast<double>(*facts.checkpointStep)) / (last - static_cast<double>(first)), 0.0,
                    1.0);
}

/// By their numbers, so that 570.9 is older than 570.86.
bool isOlderDriver(std::string_view one, std::string_view other) {
  const auto number = [](std::string_view part) { return parseInteger(part).value_or(0); };
  return std::ranges::lexicographical_compare(split(one, '.'), split(other, '.'), {}, number, number);
}

}  // namespace

std::optional<PastAttempt> attemptOfReport(const std::string& run, const Json& report) {
  const AttemptFacts facts = factsOfReport(report);
  const bool hasEnded =
      facts.state == RunState::kFailed || facts.state == RunState::kCancelled || facts.state == RunState::kSucceeded;
  if (!hasEnded || facts.nodes.empty() || !facts.start || !facts.end) return std::nullopt;
  return PastAttempt{.run = run,
                     .number = facts.number,
                     .nodes = facts.nodes,
                     .start = *facts.start,
                     .end = std::max(*facts.end, *facts.start)};
}

std::vector<PastAttempt> attemptsOfJob(const std::string& run, const JobAttempts& job) {
  std::vector<PastAttempt> attempts;
  for (const JobAttempt& row : job) {
    if (!row.isSettled || !row.start || !row.end || row.nodes.empty()) continue;
    PastAttempt& attempt = attempts.emplace_back(PastAttempt{
        .run = run,
        .recipe = fmt::format("{}/{}-{}", row.user, shortened(row.name, 40), sha256Of(row.workDir).substr(0, 4)),
        .nodes = row.nodes,
        .start = *row.start,
        .end = std::max(*row.end, *row.start),
        .outcome = row.failed() ? Ending::kFailed : Ending::kSucceeded,
        .team = row.account.empty() ? row.user : row.account,
        .gpus = row.gpus});
    if (const auto cause = causeOfJobState(row.state)) setFailure(attempt, *cause);
  }
  return attempts;
}

void addVerdict(PastAttempt& attempt, const Json& report) {
  const AttemptFacts facts = factsOfReport(report);
  if (facts.state == RunState::kCancelled) setFailure(attempt, Cause::kCancelled);
  if (facts.state != RunState::kFailed) return;
  setFailure(attempt, facts.cause == Cause::kHealthy ? Cause::kNoEvidence : facts.cause);
  attempt.suspectNode = facts.cause == Cause::kNodeLost ? textAt(report, "verdict.node") : facts.suspectNode;
  if (std::ranges::count(attempt.nodes, attempt.suspectNode) == 0) attempt.suspectNode.clear();
  attempt.suspectDevice = attempt.suspectNode.empty() ? "" : facts.suspectDevice;
  attempt.signature = facts.rule + "/" + facts.symptom;
  attempt.unsavedShare = unsavedShareOf(facts);
}

std::map<std::string, double> idleSharesIn(const Recording& recording, Instant from, Instant to) {
  constexpr size_t kBuckets = 200;
  constexpr float kBusyPercent = 5;
  std::set<std::pair<std::string, std::string>> held;
  for (const UsedDevice& used : devicesOf(recording)) {
    if (used.isHeld) held.emplace(used.node, deviceKey(used.device));
  }
  Usage grid = gridOver(from, to, kBuckets);
  if (!held.empty()) readSeries(recording.parts, grid);
  std::map<std::string, double> shares;
  for (const auto& [key, points] : grid.series) {
    if (!isOneOf(key.metric, {"gpu_utilization", "tpu_duty_cycle"}) || !held.contains({key.node, key.device})) continue;
    const auto idle = std::ranges::count_if(points, [](const Point& point) { return point.max < kBusyPercent; });
    shares[key.node + "/" + key.device] = static_cast<double>(idle) / static_cast<double>(points.size());
  }
  return shares;
}

void addRecording(PastAttempt& attempt, const Recording& recording) {
  Recording during{recording.id};
  std::ranges::copy_if(recording.parts, std::back_inserter(during.parts),
                       [&](const Part& part) { return part.start <= attempt.end && part.until >= attempt.start; });
  std::set<PlacedDevice> devices;
  for (const UsedDevice& used : devicesOf(during)) {
    if (std::ranges::count(attempt.nodes, used.node) == 0) continue;
    if (used.isHeld && !used.device.uuid.empty()) devices.insert({used.node, used.device.uuid});
    if (isOlderDriver(attempt.driver, used.device.driverVersion)) attempt.driver = used.device.driverVersion;
  }
  if (!devices.empty()) attempt.devices.assign(devices.begin(), devices.end());
  if (!devices.empty() && !attempt.gpus) attempt.gpus = std::ssize(devices);
  const auto shares = idleSharesIn(during, attempt.start, attempt.end);
  double sum = 0;
  for (const auto& [device, share] : shares) sum += share;
  if (!shares.empty()) attempt.idleShare = sum / static_cast<double>(shares.size());
}

void addPrecedents(Investigation& found, const Precedents& precedents) {
  const std::vector<Note> notes = notesOnPrecedents(precedents, std::string(kPrecedentsFile));
  if (notes.empty()) return;
  std::vector<Note>& advisories = found.reports.front().advisories;
  advisories.insert(advisories.begin(), notes.begin(), notes.end());
  if (found.bundle)
    found.bundle->artifacts.push_back({std::string(kPrecedentsFile), precedentsAsDocument(precedents), "scheduler"});
}

}  // namespace inquest
