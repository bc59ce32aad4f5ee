#include "diagnosis/attempt.h"

#include <map>

#include <fmt/format.h>

#include "diagnosis/flight_analysis.h"
#include "diagnosis/standing.h"
#include "diagnosis/unschedulable.h"

namespace inquest {
namespace {

Event eventOf(const Observation& seen, const Log& log, const Segment& segment, Clocks& clocks) {
  Event event{&seen,
              &log,
              &segment,
              seen.rule,
              seen.rule->kind,
              seen.who,
              clocks.place(seen.time, log),
              clocks.place(seen.notBefore, log)};

  // What healthy runs print as a warning is an error all the same when it ends the program.
  if (event.kind == Kind::kHint && seen.inTraceback && seen.severity != Severity::kWarning) event.kind = Kind::kVague;
  return event;
}

void addProgress(Attempt& attempt, const Log& log, const Progress& progress, Clocks& clocks) {
  std::optional<Checkpoint> checkpoint = attempt.progress.checkpoint;
  if (progress.checkpoint && (!checkpoint || progress.checkpoint->step > checkpoint->step))
    checkpoint = progress.checkpoint;
  const auto reach = [](const Progress& of) { return std::tuple(of.lastLoss.has_value(), of.lastStep, of.advance); };
  if (reach(progress) > reach(attempt.progress)) {
    attempt.progress = progress;
    attempt.progressLog = &log;
    attempt.progressTime = clocks.place(progress.time, log);
  }
  attempt.progress.checkpoint = std::move(checkpoint);
}

void addSegment(Attempt& attempt, const Log& log, const Subject& owner, const Segment& segment, Clocks& clocks) {
  attempt.announced = attempt.announced || segment.announced || log.attempt.has_value();
  attempt.placements.add(segment, owner);
  for (const Observation& seen : segment.observations)
    attempt.events.emplace_back(eventOf(seen, log, segment, clocks)).who.fillFrom(owner);
  addProgress(attempt, log, segment.progress, clocks);
  if (const auto first = clocks.place(segment.firstTime, log))
    attempt.start = std::min(attempt.start.value_or(*first), *first);
  attempt.end = std::max(attempt.end, clocks.place(segment.lastTime, log));
}

void addRecords(Attempt& attempt, const RunRecords& records, Clocks& clocks) {
  attempt.records = records;
  for (const auto& [workload, log] : records.members) {
    attempt.placements.add(*workload);
    for (const Observation& seen : workload->segment.observations)
      attempt.events.push_back(eventOf(seen, *log, workload->segment, clocks));
    if (const auto start = clocks.place(workload->start, *log))
      attempt.start = std::min(attempt.start.value_or(*start), *start);
    attempt.end = std::max(attempt.end, clocks.place(workload->end, *log));
  }
}

void addFlights(Attempt& attempt, std::span<const Log* const> logs, const RuleSet& rules, Clocks& clocks) {
  std::vector<const FlightRecord*> records;
  std::vector<const Log*> dumps;
  for (const Log* log : logs) {
    if (!log->flight) continue;
    records.push_back(&*log->flight);
    dumps.push_back(log);
  }
  const auto finding = analyseFlights(records);
  if (!finding) return;
  attempt.inferred = std::make_unique<Observation>();
  Observation& seen = *attempt.inferred;
  seen.rule = &rules.require(finding->mismatch ? kFlightMismatchRule : kFlightAbsenceRule);
  seen.severity = Severity::kFatal;
  seen.text = finding->text;
  seen.line = seen.firstLine = seen.lastLine = 1;
  seen.fields = {{"missing_ranks", fmt::to_string(fmt::join(finding->ranks, ","))},
                 {"op", finding->operation},
                 {"seq", std::to_string(finding->sequence)}};
  // They were taken because of a stall, and say more about the same moment.
  for (const Event& event : attempt.events) {
    if (event.rule->id != kRecordedStallRule) continue;
    seen.time = event.seen->time;
    seen.time.face -= std::chrono::milliseconds(1);
  }
  const Log& dump = *dumps.at(finding->record);
  attempt.events.push_back(eventOf(seen, dump, dump.segments.back(), clocks));
}

}  // namespace

std::vector<Attempt> attemptsOf(std::span<const Log* const> logs, const RunRecords& records, const RuleSet& rules,
                                Clocks& clocks) {
  const auto depthOf = [](const Log& log) {
    return static_cast<int>(log.segments.size()) - (log.writer == Writer::kPreviousContainer ? 0 : 1);
  };
  int last = 0;
  for (const Log* log : logs) last = std::max(last, log->attempt.value_or(depthOf(*log)));
  std::map<int, Attempt> byNumber;
  for (const Log* log : logs) {
    int number = last - depthOf(*log);
    Subject owner = log->owner;
    if (!log->isDocument) owner.pod = podOf(*log, records);
    for (const Segment& segment : log->segments)
      addSegment(byNumber[log->attempt.value_or(number++)], *log, owner, segment, clocks);
  }
  addRecords(byNumber[last], records, clocks);
  addFlights(byNumber[last], logs, rules, clocks);
  std::vector<Attempt> attempts;
  for (auto& [number, attempt] : byNumber) {
    attempt.number = number;
    attempt.placements.index();
    for (Event& event : attempt.events) {
      if (event.rule->id == kUnschedulableRule) event.rule = &rules.require(ruleForUnschedulable(event.seen->text));
      if (event.cause() != Cause::kNodeLost) event.who = attempt.placements.resolve(std::move(event.who));
      attempt.end = std::max(attempt.end, event.time);
    }
    weighEvents(attempt);
    attempts.push_back(std::move(attempt));
  }
  return attempts;
}

}  // namespace inquest
