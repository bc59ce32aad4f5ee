#include "readers/recorded/run_document.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

// Linux's numbers, whatever system reads the record.
constexpr auto kSignalNames =
    std::to_array<std::string_view>({"", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1",
                                     "SEGV", "USR2", "PIPE", "ALRM", "TERM"});

std::optional<int> optionalIntAt(const Json& value, std::string_view path) {
  const auto number = integerAt(value, path);
  return number >= 0 && number < INT32_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

/// Empty for a part that lives, or ended well.
std::string_view ruleForExit(const Json& part) {
  constexpr int64_t kShellsSignal = 128;
  if (textAt(part, "lost") == "true") return "run.vanished";
  const int64_t status = integerAt(part, "status").value_or(0);
  const int64_t signal = integerAt(part, "signal").value_or(status > kShellsSignal ? status - kShellsSignal : 0);
  const std::string_view name =
      signal > 0 && signal < std::ssize(kSignalNames) ? kSignalNames.at(static_cast<size_t>(signal)) : "";
  if (signal == 0 && status == 0) return {};
  if (name == "INT" || textAt(part, "interrupted") == "true") return "run.interrupted";
  if (name == "SEGV" || name == "FPE") return "process.segfault";
  if (name == "ILL") return "process.bad_instruction";
  if (name == "BUS") return "process.bus_error";
  if (name == "ABRT") return "process.abort";
  if (name == "KILL") return "process.killed";
  if (isOneOf(name, {"TERM", "HUP"}) || integerAt(part, "signal")) return "process.terminated";
  return textAt(part, "not_started") == "true" ? "run.not_started" : "run.failed";
}

class RunDocumentReader {
 public:
  RunDocumentReader(const JsonDocument& document, Notes& notes)
      : document_(document), value_(document.value), notes_(notes) {}

  void readXids() {
    for (const Json& xid : itemsAt(value_, "xids")) {
      const UsedDevice used = usedDeviceOf(valueAt(xid, "device"));
      const auto code = optionalIntAt(xid, "code").value_or(0);
      notes_.addXid(static_cast<uint32_t>(code),
                    {document_.lineOf(textAt(xid, "time"), "\"xids\""), fmt::format("The driver reported Xid {}", code),
                     parseTime(textAt(xid, "time")), used.node},
                    used.device);
    }
  }

  void readProgress() {
    Progress& progress = notes_.log().segments.back().progress;
    progress.firstStep = integerAt(value_, "progress.first_step");
    progress.lastStep = integerAt(value_, "progress.step");
    progress.lastLoss = numberAt(value_, "progress.loss");
    progress.line = document_.lineOf("progress", "\"progress\"");
    progress.time = parseTime(textAt(value_, "progress.time"));
    if (progress.lastStep) progress.advance = Advance::kPerStep;
    if (const LogTime since = parseTime(textAt(value_, "progress.not_finite_since")); since.known())
      notes_.log().segments.back().observations.push_back({.rule = &notes_.rules().require(kNanLossRule),
                                                           .severity = Severity::kFatal,
                                                           .text = "The logged loss stopped being finite",
                                                           .line = progress.line,
                                                           .firstLine = progress.line,
                                                           .lastLine = progress.line,
                                                           .time = since});
    if (const Json& saved = valueAt(value_, "progress.checkpoint"); saved.is_object())
      progress.checkpoint = {integerAt(saved, "step"), textAt(saved, "path"), {notes_.log().source, progress.line}};
  }

  /// Beside a scheduler's own records, it adds only the devices.
  void readDevicesOfScheduled(Scheduler scheduler) {
    std::map<std::string, std::vector<DeviceSighting>> byPod;
    for (const Json& entry : itemsAt(value_, "devices")) {
      if (const UsedDevice used = usedDeviceOf(entry); used.isHeld && used.device.known())
        byPod[scheduler == Scheduler::kKubernetes ? textAt(entry, "pod") : ""].push_back({used.node, used.device});
    }
    for (auto& [pod, devices] : byPod) {
      Workload& workload = notes_.addWorkload(scheduler, pod.empty() ? textAt(value_, "job") : "", 1);
      workload.pod = pod;
      workload.space = textAt(value_, "namespace");
      workload.devices = std::move(devices);
    }
  }

  void readOwnRun(std::optional<Scheduler> scheduler) {
    Log& log = notes_.log();
    const std::string id = textAt(value_, textAt(value_, "job").empty() ? "id" : "job");
    log.scheduler = scheduler;
    // Its recorder has watched for stalls, and says so itself.
    log.look = Look{.time = instantAt(value_, "time").value_or(Instant()),
                    .runId = id,
                    .runUid = textAt(value_, "id"),
                    .earlierAttempts = std::min(optionalIntAt(value_, "attempt").value_or(0), UINT16_MAX),
                    .isFinal = textAt(value_, "live") != "true",
                    .stallAfter = std::chrono::years(10)};
    Workload& run = notes_.addWorkload(Scheduler::kNone, id, 1);
    run.cluster = textAt(value_, "cluster");
    run.space = textAt(value_, "namespace");
    run.user = textAt(value_, "user");
    run.image = textAt(value_, "facts.image");
    run.start = parseTime(textAt(value_, "start"));
    run.end = parseTime(textAt(value_, "end"));
    run.state = log.look->isFinal ? RunState::kSucceeded : RunState::kRunning;
    for (const Json& part : itemsAt(value_, "parts")) readPart(part, run);
    for (const Json& entry : itemsAt(value_, "devices")) readDevice(usedDeviceOf(entry), run);
    if (run.state == RunState::kSucceeded && !itemsAt(value_, "parts").empty())
      notes_.addEvent(run, "run.finished", {document_.lineOf("parts", "\"parts\""), "The command exited 0", run.end});
  }

 private:
  void readPart(const Json& part, Workload& run) {
    const Subject who{.rank = optionalIntAt(part, "rank"), .node = textAt(part, "node")};
    if (std::ranges::count(run.nodes, who.node) == 0) run.nodes.push_back(who.node);
    if (who.rank) notes_.log().segments.back().placements.push_back({who});
    const auto add = [&](std::string_view rule, std::string text, std::string_view timeField) -> Observation& {
      const std::string time = textAt(part, timeField);
      Observation& seen =
          notes_.addEvent(run, rule, {document_.lineOf(time, "\"parts\""), std::move(text), parseTime(time)});
      seen.who = who;
      return seen;
    };
    const bool wasEnded = textAt(part, "ended_for_stall") == "true";
    if (valueAt(part, "stall").is_object())
      // The one that prints the steps is seldom the one that hangs.
      add("run.stalled", textAt(part, "stall.text"), "stall.since").who = {};
    const std::string_view rule = wasEnded ? "" : ruleForExit(part);
    if ((wasEnded || !rule.empty()) && run.state != RunState::kRunning) run.state = RunState::kFailed;
    if (!rule.empty())
      add(rule, "The command " + describeExit(part), "end").fields["exit_code"] = textAt(part, "status");
  }

  void readDevice(const UsedDevice& used, Workload& run) {
    if (!used.device.known()) return;
    notes_.addDevice({used.node, used.device});
    if (used.isHeld) run.devices.push_back({used.node, used.device});
    for (const int rank : used.ranks)
      notes_.log().segments.back().placements.push_back({{.rank = rank, .node = used.node}, used.device});
  }

  const JsonDocument& document_;
  const Json& value_;
  Notes& notes_;
};

}  // namespace

std::string describeExit(const Json& part) {
  if (textAt(part, "lost") == "true") return "went silent, and its end was not seen";
  if (textAt(part, "not_started") == "true") return "could not be started";
  const auto signal = integerAt(part, "signal");
  if (!signal) return "exited " + textAt(part, "status");
  if (*signal < 1 || *signal >= std::ssize(kSignalNames)) return fmt::format("died of signal {}", *signal);
  return fmt::format("died of SIG{}", kSignalNames.at(static_cast<size_t>(*signal)));
}

bool readRunDocument(const JsonDocument& document, Notes& notes) {
  const std::string schema = textAt(document.value, "schema");
  if (!schema.starts_with("inquest.run/")) return false;
  if (schema != kRunSchema) {
    notes.addGap(1, "a newer inquest wrote it, as " + shortened(schema, 40));
    return true;
  }
  auto scheduler = enumNamed<Scheduler>(textAt(document.value, "scheduler"));
  if (scheduler == Scheduler::kNone) scheduler.reset();
  RunDocumentReader reader(document, notes);
  reader.readXids();
  reader.readProgress();
  if (scheduler && textAt(document.value, "beside_scheduler") == "true") {
    reader.readDevicesOfScheduled(*scheduler);
  } else {
    reader.readOwnRun(scheduler);
  }
  return true;
}

std::string labelOfRun(const Json& document) {
  const std::vector<std::string> command = textsAt(document, "facts.command");
  if (!textAt(document, "name").empty() || command.empty()) return textAt(document, "name");
  auto word =
      std::ranges::find_if(command, [](std::string_view any) { return any.ends_with(".py") || any.ends_with(".sh"); });
  if (word == command.end()) word = command.begin();
  return shortened(baseName(*word), 100);
}

}  // namespace inquest
