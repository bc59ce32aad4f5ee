#include "diagnosis/live_run.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/advice.h"
#include "diagnosis/timeline.h"

namespace inquest {
namespace {

void overrule(Report& report, const Rule& rule, std::string summary, Citation at, const RuleSet& rules) {
  Verdict& verdict = report.verdict;
  verdict.cause = rule.cause;
  verdict.confidence = rule.kind == Kind::kSpecific ? Confidence::kLikely : Confidence::kPossible;
  verdict.title = rule.title;
  verdict.summary = std::move(summary);
  verdict.rule = rule.id;
  verdict.at = std::move(at);
  report.findings.insert(report.findings.begin(), {verdict.cause, verdict.title, verdict.node, {}, verdict.at});
  const Observation unseen;
  addAdvice(report, rule, {&unseen}, rules);
}

/// A pod's revisions and events each add a record; the pod itself is the one with a state and the most restarts.
std::map<std::string, CitedWorkload> latestPodsOf(const Attempt& attempt) {
  std::map<std::string, CitedWorkload> pods;
  for (const CitedWorkload& member : attempt.records.members) {
    const Workload& pod = *member.workload;
    if (pod.pod.empty() || pod.state == RunState::kUnknown) continue;
    const CitedWorkload& known = pods.emplace(pod.pod, member).first->second;
    if (std::tie(pod.restarts, pod.state) > std::tie(known.workload->restarts, known.workload->state))
      pods[pod.pod] = member;
  }
  return pods;
}

void checkStart(Report& report, const Attempt& attempt, const Log& looked, const RuleSet& rules, Clocks& clocks) {
  const Look& look = looked.look.value();
  std::optional<CitedWorkload> longest;
  Duration wait{};
  for (const CitedWorkload& member : attempt.records.members) {
    const Workload& workload = *member.workload;
    const auto since =
        clocks.place(workload.wasScheduled && workload.start.known() ? workload.start : workload.created, *member.log);
    if (workload.state != RunState::kPending || !since || look.time - *since < wait) continue;
    longest = member;
    wait = look.time - *since;
  }
  if (!longest) return;
  const Workload& waiting = *longest->workload;
  std::string what = waiting.wasScheduled
                         ? fmt::format("has been {} on {}", waiting.waitingFor.empty() ? "Pending" : waiting.waitingFor,
                                       waiting.nodes.front())
                         : "has waited for a node";
  if (waiting.pod.empty()) what = "has had no pods";
  const std::string summary =
      fmt::format("{} {} for {}", waiting.pod.empty() ? report.run.id : waiting.pod, what, formatSpan(wait));
  if (wait < look.waitAfter) {
    if (report.run.state == RunState::kPending) report.verdict.summary = summary + ", and nothing has failed so far.";
    return;
  }
  report.verdict.pod = waiting.pod;
  if (waiting.wasScheduled) report.verdict.node = waiting.nodes.front();
  overrule(report, rules.require(waiting.wasScheduled ? "live.not_starting" : "live.waiting"), summary + ".",
           {longest->log->source, waiting.line}, rules);
}

void checkProgress(Report& report, const Attempt& attempt, const Log& looked, const RuleSet& rules) {
  const Look& look = looked.look.value();
  const Progress& progress = attempt.progress;
  // Evaluations and checkpoints pause a healthy run, so its own longest pause sets the bar.
  const Duration patience = std::max(look.stallAfter, 3 * progress.longestPause);
  const auto advanced = look.quietSince ? look.quietSince : attempt.progressTime;
  const auto printed = look.quietSince ? look.quietSince : look.lastOutput;
  const bool isSilent = printed && look.time - *printed > look.stallAfter;
  if (attempt.progressLog == nullptr) {
    if (isSilent && !look.quietSince)
      report.advisories.push_back({"It has printed nothing for " + formatSpan(look.time - *printed),
                                   "its output shows no training steps, so this may be normal, or buffered",
                                   {},
                                   {},
                                   {looked.source, 1}});
    return;
  }
  if (!advanced || look.time - *advanced <= patience) return;
  const std::string since = fmt::format("{}{}", formatSpan(look.time - *advanced),
                                        progress.lastStep ? ", since step " + withThousands(*progress.lastStep) : "");
  const Citation at{attempt.progressLog->source, progress.line};
  if (!isSilent) {
    report.advisories.push_back(
        {"No progress for " + since, "it still prints other lines, so it may be evaluating or saving", {}, {}, at});
    return;
  }
  report.verdict.time = advanced;
  overrule(report, rules.require("live.no_progress"),
           fmt::format("{} is running, and has made no progress for {}.", report.run.id, since), at, rules);
}

void noteRestarts(Report& report, const Attempt& attempt) {
  constexpr size_t kMostNamed = 5;
  size_t named = 0;
  for (const auto& [name, member] : latestPodsOf(attempt)) {
    const Workload& pod = *member.workload;
    if (pod.restarts > 0 && ++named <= kMostNamed) {
      report.advisories.push_back(
          {fmt::format("{} has restarted {}", name, counted(static_cast<size_t>(pod.restarts), "time")),
           "Kubernetes keeps the log of only the last failure",
           pod.nodes.empty() ? "" : pod.nodes.front(),
           {},
           {member.log->source, pod.line}});
    }
  }
}

void addWaitNotes(Report& report, std::vector<WaitNote> notes) {
  const Cause cause = report.verdict.cause;
  const bool lacksGpus = cause == Cause::kInsufficientGpu || cause == Cause::kClaimUnallocatable;
  std::erase_if(notes, [&](const WaitNote& note) {
    return note.from == WaitNote::From::kQueue ? cause != Cause::kQuota && cause != Cause::kQueued
                                               : note.from == WaitNote::From::kPools && !lacksGpus;
  });
  // Of an autoscaler's words the latest hold, and a pool's present state before any.
  std::ranges::reverse(notes.begin(), std::ranges::stable_partition(notes, [](const WaitNote& note) {
                                        return note.from == WaitNote::From::kAutoscaler;
                                      }).begin());
  std::ranges::stable_sort(notes, {}, [](const WaitNote& note) {
    return std::pair(note.from, -note.entry.time.value_or(Instant::max()).time_since_epoch());
  });
  std::set<std::string> said;
  for (const WaitNote& note : notes) {
    const bool isNew =
        said.insert(note.entry.text).second && std::ranges::none_of(report.timeline, [&](const TimelineEntry& entry) {
          return entry.at.source == note.entry.at.source && entry.at.line == note.entry.at.line;
        });
    if (isNew && report.timeline.size() < kLongestList) report.timeline.push_back(note.entry);
  }
  if (notes.empty() || notes.front().advice.empty()) return;
  // The rule's own advice only guesses at what these notes know.
  if (lacksGpus) report.actions.clear();
  report.actions.insert(report.actions.begin(), {ActionKind::kChange, report.run.id, notes.front().advice, {}});
}

}  // namespace

const Log* lookAmong(std::span<const Log* const> logs) {
  const auto found = std::ranges::find_if(logs, [](const Log* log) { return log->look.has_value(); });
  return found == logs.end() ? nullptr : *found;
}

void addLiveChecks(Report& report, const Attempt& attempt, const Log& looked, const RuleSet& rules, Clocks& clocks) {
  const Look& look = looked.look.value();
  const bool isWell = report.verdict.cause == Cause::kHealthy;
  if (!look.cluster.empty()) report.run.cluster = look.cluster;
  report.run.uid = look.runUid;
  if (look.earlierAttempts > 0) report.run.attempt = look.earlierAttempts + report.run.attempt.value_or(0);
  report.verdict.revision = look.revision;
  report.verdict.isFinal = look.isFinal;
  report.steps = look.steps;
  const size_t knownAdvisories = report.advisories.size();
  if (look.moved && isNetworkSymptom(report.verdict)) report.advisories.push_back(*look.moved);
  report.advisories.insert(report.advisories.end(), look.advisories.begin(), look.advisories.end());
  if (isWell && report.run.state != RunState::kSucceeded) checkStart(report, attempt, looked, rules, clocks);
  if (report.verdict.cause == Cause::kHealthy && report.run.state == RunState::kRunning)
    checkProgress(report, attempt, looked, rules);
  noteRestarts(report, attempt);
  if (report.verdict.cause == Cause::kHealthy && report.run.state == RunState::kRunning) {
    const bool warns = report.advisories.size() > knownAdvisories || !look.findings.empty();
    report.verdict.title = warns ? "Running, with warnings" : "Running, and all is well";
  }
  std::ranges::rotate(report.advisories, report.advisories.begin() + static_cast<ptrdiff_t>(knownAdvisories));
  report.findings.insert(report.findings.end(), look.findings.begin(), look.findings.end());
  report.actions.insert(report.actions.end(), look.actions.begin(), look.actions.end());
}

void addContext(Report& report, std::span<const Log* const> logs) {
  std::vector<WaitNote> waits;
  for (const Log* log : logs) {
    if (log->capacity && report.run.state == RunState::kPending)
      report.advisories.insert(report.advisories.begin(), *log->capacity);
    report.advisories.insert(report.advisories.begin(), log->precedents.begin(), log->precedents.end());
    waits.insert(waits.end(), log->waits.begin(), log->waits.end());
    const size_t room = kLongestList - std::min(report.timeline.size(), kLongestList);
    for (const TimelineEntry& entry : std::span(log->context).last(std::min(room, log->context.size())))
      report.timeline.push_back(entry);
  }
  if (domainOf(report.verdict.cause) == Domain::kScheduling && report.verdict.cause != Cause::kTimeLimit)
    addWaitNotes(report, std::move(waits));
}

}  // namespace inquest
