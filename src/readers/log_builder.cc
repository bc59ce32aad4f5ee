#include "readers/log_builder.h"

#include <fmt/format.h>

#include "readers/source_name.h"
#include "readers/timestamp.h"

namespace inquest {
namespace {

/// Whether the match is inside a string that a program prints as data: a setting, or a generated sample.
bool isQuotedData(const LogLine& line, const RuleMatch& match) {
  const std::string_view before = line.message.substr(0, match.start);
  const size_t quote = before.find_first_of("'\"");
  if (quote == std::string_view::npos || line.level == Level::kError || match.rule->scheduler) return false;
  const bool isInside = std::ranges::count(before, before[quote]) % 2 == 1;
  const std::string_view lead = trim(before.substr(0, quote));
  const bool isListed = lead.ends_with('[') || lead.ends_with('(');
  return isInside && (isListed || (!lead.empty() && contains(":=", lead.substr(lead.size() - 1)) &&
                                   !containsAny(lowerCased(lead), {"err", "fail", "exception", "msg", "message",
                                                                   "reason", "details", "status"})));
}

Severity severityOf(const LogLine& line, const RuleMatch& match) {
  const Rule& rule = *match.rule;
  if (rule.kind == Kind::kHint || (line.origin == Origin::kSystemLog && !rule.fatal) || isQuotedData(line, match))
    return Severity::kWarning;
  const bool isMild = line.level == Level::kWarning || line.level == Level::kInfo;
  // Launchers and schedulers report a death at any level.
  const bool isReport = rule.kind == Kind::kEnding || rule.kind == Kind::kCrash || rule.kind == Kind::kExit ||
                        rule.confirms || rule.scheduler;
  if (rule.fatal) return isMild && !isReport ? Severity::kError : Severity::kFatal;
  return (isMild || readsAsWarning(line.message)) && !isReport ? Severity::kWarning : Severity::kError;
}

/// Whether another pattern of the same rule reads more of the line.
bool isOutdone(const RuleMatch& match, std::span<const RuleMatch> matches) {
  return std::ranges::any_of(
      matches, [&](const RuleMatch& other) { return other.rule == match.rule && other.length > match.length; });
}

/// The "pod/NAME" of a row of `kubectl get events`.
std::string podNamedIn(std::string_view row) {
  const size_t start = row.find(" pod/");
  if (start == std::string_view::npos) return {};
  return std::string(
      Cursor(row.substr(start + 5)).takeWhile([](char c) { return isAlnum(c) || c == '-' || c == '.'; }));
}

bool isReportOnAnother(const Rule& rule) {
  return rule.kind == Kind::kLauncherKill || rule.kind == Kind::kExit || rule.kind == Kind::kCrash || rule.scheduler;
}

/// A launcher's line is about the process that it names; any other is about the process that printed it.
Subject whoIsMeant(const Rule& rule, Subject printer, const Fields& fields) {
  Subject named = subjectOf(fields);
  if (isReportOnAnother(rule)) std::swap(printer, named);
  printer.fillFrom(named);
  return printer;
}

}  // namespace

LogBuilder::LogBuilder(const RuleSet& rules, std::string source)
    : rules_(rules),
      log_(logNamed(std::move(source))),
      segment_(rules, /*announced=*/false),
      kernel_(rules),
      records_(rules, [this](ExceptionRecord record) {
        const Sender sender{record.process, record.labels};
        if (auto seen = observationOf(std::move(record), rules_)) {
          seen->who = whoIsMeant(*seen->rule, std::move(seen->who), seen->fields);
          add(std::move(*seen), sender);
        }
      }) {}

void LogBuilder::noteClock(const PrefixedLine& line) {
  if (line.origin == Origin::kKernel) log_.hasKernelLines = true;
  if (!line.time.known()) return;
  if (line.time.basis != LogTime::Basis::kLocalWithoutYear) log_.datedTime = line.time;
  if (line.time.basis == LogTime::Basis::kOffset) log_.zonedTime = line.time;
  if (line.origin != Origin::kKernel) segment_.noteTime(line.time);
}

void LogBuilder::noteStart(const PrefixedLine& line) {
  if (!log_.datedTime.known()) noteClock(line);
}

void LogBuilder::read(LogLine& line, const ProgressLine* progress, bool mayOpenRecord) {
  // What `inquest run` printed into a job's output is not the job's.
  if (line.body.starts_with(trim(kOwnLineMark)) || line.body.starts_with("inquest: ")) {
    if (!line.body.starts_with("inquest: ")) records_.finish();
    segment_.passOver(line.number);
    return;
  }
  bool inRecord = false;
  if (mayOpenRecord || !line.matches.empty() || wantsEveryLine()) {
    summaries_.annotate(line);
    inRecord = records_.offer(line);
  }
  noteClock(line);
  std::optional<RuleMatch> winner;
  if (!line.matches.empty()) {
    for (const RuleMatch& match : line.matches) {
      const bool isSourceLine = inRecord && line.indent > 1;
      if (match.rule->role() == Role::kContext && !isSourceLine && !isOutdone(match, line.matches))
        readContext(line, match);
    }
    winner = inRecord ? std::nullopt : rules_.winner(line.matches, {});
    if (winner) observe(line, *winner);
  }
  // "Loss is nan at step 5" is no progress.
  const bool isFinalSummary =
      std::ranges::any_of(line.matches, [](const RuleMatch& match) { return match.rule->kind == Kind::kFinish; });
  if (progress != nullptr && !inRecord && !isFinalSummary && (!winner || winner->rule->kind == Kind::kNoise))
    readProgress(line, *progress);
}

void LogBuilder::readProgress(const LogLine& line, const ProgressLine& progress) {
  // A tracker's closing summary repeats old numbers.
  if (line.message.starts_with("wandb:")) return;
  // An exception that is still open comes before this advance.
  if (records_.wantsEveryLine()) records_.settle(line);
  if ((segment_.hasFailed() || segment_.hasEnded()) && segment_.progress().rewinds(line, progress))
    startAttempt(line.number, /*announced=*/false);
  if (segment_.progress().add(line, progress) && line.process() != 0) segment_.addPlacement({line.subject(), {}, {}});
}

void LogBuilder::readContext(const LogLine& line, const RuleMatch& match) {
  const Rule& rule = *match.rule;
  if (rule.log != LogType::kJob) {
    kernel_.add(line, match);
    return;
  }
  if (rule.kind == Kind::kHarmlessTraceback) return;
  if (rule.kind == Kind::kRestart || (rule.kind == Kind::kStart && (segment_.hasEnded() || segment_.hasFailed()))) {
    startAttempt(line.number, rule.kind == Kind::kRestart);
  }
  const Fields fields = rules_.capture(match, line.message);
  if (rule.scheduler) log_.scheduler = rule.scheduler;
  noteJob(fieldOf(fields, "job"), line.number);
  if (rule.kind == Kind::kCheckpoint || rule.kind == Kind::kStart) ++findings_;
  if (rule.kind == Kind::kCheckpoint) {
    segment_.progress().addCheckpoint(
        {parseInteger(fieldOf(fields, "step")), fieldOf(fields, "path"), {log_.source, line.number}}, rule.confirms);
  } else if (rule.kind == Kind::kFinish || rule.kind == Kind::kFinishClaim || rule.kind == Kind::kLauncherKill ||
             rule.kind == Kind::kRecovered || fields.contains("enqueued") || fields.contains("missing_ranks") ||
             fields.contains("peer_node")) {
    observe(line, match);
  } else if (!fields.empty()) {
    notePlacement(whoIsMeant(rule, line.subject(), fields), fields);
  }
}

void LogBuilder::notePlacement(Subject who, const Fields& fields) {
  constexpr int64_t kLargestWorld = 1 << 20;
  Placement placement{std::move(who), {fieldOf(fields, "uuid"), canonicalPci(fieldOf(fields, "pci")), {}}, {}};
  if (fields.contains("bus_id")) placement.device.pci = pciOfBusId(fieldOf(fields, "bus_id"));
  placement.device.index = placement.who.gpu;
  if (const auto size = parseInteger(fieldOf(fields, "world_size")); size && *size > 0 && *size <= kLargestWorld) {
    segment_.noteWorldSize(static_cast<int>(*size));
    placement.groupSize = static_cast<int>(*size);
  }
  if (placement.who != Subject()) segment_.addPlacement(std::move(placement));
}

void LogBuilder::observe(const LogLine& line, const RuleMatch& match) {
  const Rule& rule = *match.rule;
  if (rule.log != LogType::kJob) {
    log_.hasKernelLines = log_.hasKernelLines || rule.log == LogType::kKernel;
    kernel_.add(line, match);
    return;
  }
  if (rule.kind == Kind::kNoise) return;
  const Sender sender{line.process(), line.labels};
  const Severity severity = severityOf(line, match);
  const bool sameSubjectAsBefore = !RuleSet::namesSubject(match) && rule.scheduler != Scheduler::kKubernetes &&
                                   (sender.process != 0 || line.node.empty());
  if (sameSubjectAsBefore && segment_.foldRepeat(rule, severity, sender, line.number)) return;

  Observation seen;
  seen.rule = &rule;
  seen.severity = severity;
  seen.fields = rules_.capture(match, line.message);
  noteJob(fieldOf(seen.fields, "job"), line.number);
  seen.who = whoIsMeant(rule, line.subject(), seen.fields);
  if (rule.scheduler == Scheduler::kKubernetes && seen.who.pod.empty()) seen.who.pod = podNamedIn(line.message);
  seen.text = excerptOf(match, line.message);
  seen.line = seen.firstLine = line.number;
  seen.time = line.time;
  seen.secondary = line.secondary;
  add(std::move(seen), sender);
}

void LogBuilder::add(Observation seen, Sender sender) {
  if (seen.rule->scheduler) log_.scheduler = seen.rule->scheduler;
  if (!seen.who.pod.empty()) log_.scheduler = Scheduler::kKubernetes;

  if (const auto time = seen.fields.find("time"); time != seen.fields.end()) {
    Cursor cursor(time->second);
    seen.time = takeNumericTime(cursor).value_or(seen.time);
    if (seen.time.basis == LogTime::Basis::kLocal) log_.datedTime = seen.time;
  }
  if (seen.who.rank) segment_.addPlacement({seen.who, {}, {}});
  segment_.add(std::move(seen), sender);
}

void LogBuilder::noteJob(const std::string& id, uint64_t lineNumber) {
  if (id.empty() || id == lastJobId_) return;
  // Jobs that append to one file.
  if (!lastJobId_.empty() && segment_.job() == lastJobId_ && segment_.hasEnded())
    startAttempt(lineNumber, /*announced=*/true);
  // An array task's own id differs from the one that its file is named for.
  if (log_.jobId == lastJobId_) log_.jobId = id;
  lastJobId_ = id;
  segment_.setJob(id);
}

void LogBuilder::startAttempt(uint64_t lineNumber, bool announced) {
  records_.finish();
  // Every node's launcher announces the same restart.
  if (segment_.isEmpty() || (announced && !segment_.hasFailed())) return;
  if (log_.segments.size() == kMostAttempts) {
    log_.segments.erase(log_.segments.begin() + kMostAttempts / 2);
    ++droppedAttempts_;
  }
  dropped_ += segment_.dropped();
  findings_ += segment_.findings() + 1;
  log_.segments.push_back(segment_.finish(lineNumber - 1));
  segment_ = SegmentBuilder(rules_, announced);
}

void LogBuilder::endBlock(uint64_t lineNumber) {
  records_.expire(lineNumber);
  summaries_.expire(lineNumber);
}

Log LogBuilder::finish(uint64_t lastLine, std::vector<Gap>& gaps) {
  records_.finish();
  dropped_ += segment_.dropped() + kernel_.dropped();
  log_.segments.push_back(segment_.finish(lastLine));
  for (Observation& seen : kernel_.finish()) log_.ofNode.push_back(std::move(seen));
  if (dropped_ > 0) {
    gaps.push_back({fmt::format("{} of {}", counted(dropped_, "later error"), log_.source),
                    "too many different ones to keep",
                    {}});
  }
  if (droppedAttempts_ > 0) {
    gaps.push_back({fmt::format("{} in the middle of {}", counted(droppedAttempts_, "attempt"), log_.source),
                    fmt::format("{} attempts of a log are kept, and its last", kMostAttempts),
                    {}});
  }
  return std::move(log_);
}

}  // namespace inquest
