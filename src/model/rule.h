#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cause.h"

// The rule language. docs/rules.md gives the meaning of every name here.

namespace inquest {

enum class Role : uint8_t { kCause, kConsequence, kNoise, kContext };
constexpr auto namesOf(Role /*tag*/) {
  return std::to_array<std::string_view>({"cause", "consequence", "noise", "context"});
}

/// Grouped by role, which `roleOf` relies on.
enum class Kind : uint8_t {
  kSpecific,
  kVague,
  kHint,
  kCrash,
  kEnding,
  kTimeout,
  kLostPeer,
  kTeardown,
  kExit,
  kNoise,
  kPlacement,
  kStart,
  kRestart,
  kFinish,
  kFinishClaim,
  kCheckpoint,
  kLauncherKill,
  kHarmlessTraceback,
  kBoot,
  kRecovered
};
constexpr auto namesOf(Kind /*tag*/) {
  return std::to_array<std::string_view>(
      {"specific",  "vague",    "hint",         "crash",      "ending",        "timeout",
       "lost_peer", "teardown", "exit",         "noise",      "placement",     "start",
       "restart",   "finish",   "finish_claim", "checkpoint", "launcher_kill", "harmless_traceback",
       "boot",      "recovered"});
}

constexpr Role roleOf(Kind kind) {
  if (kind <= Kind::kEnding) return Role::kCause;
  if (kind <= Kind::kExit) return Role::kConsequence;
  return kind == Kind::kNoise ? Role::kNoise : Role::kContext;
}

enum class LogType : uint8_t { kJob, kKernel, kNode };
constexpr auto namesOf(LogType /*tag*/) { return std::to_array<std::string_view>({"job", "kernel", "node"}); }

/// In rising gravity.
enum class Remedy : uint8_t { kNone, kRestartApp, kReset, kReboot, kRepair };
constexpr auto namesOf(Remedy /*tag*/) {
  return std::to_array<std::string_view>({"none", "restart_app", "reset", "reboot", "repair"});
}

enum class ActionKind : uint8_t { kChange, kInspect, kCollect, kResubmit, kExclude, kReset, kReboot, kRepair };
constexpr auto namesOf(ActionKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"change", "inspect", "collect", "resubmit", "exclude", "reset", "reboot", "repair"});
}

enum class Scheduler : uint8_t { kSlurm, kKubernetes, kPbs, kLsf, kNone };
constexpr auto namesOf(Scheduler /*tag*/) {
  return std::to_array<std::string_view>({"slurm", "kubernetes", "pbs", "lsf", "none"});
}

enum class CodeFamily : uint8_t { kNone, kXid, kSxid };

struct Advice {
  std::string text;
  std::string command;
  ActionKind kind = ActionKind::kChange;
  std::optional<Scheduler> scheduler;
};

struct Pattern {
  std::string expression;
  /// Lower-case texts, one of which is in every match.
  std::vector<std::string> literals;
};

struct WordTest {
  uint32_t word = 1;
  uint32_t mask = 0;
  std::vector<uint32_t> equals;
};

struct Rule {
  std::string id;
  std::string title;
  Kind kind = Kind::kSpecific;
  Cause cause = Cause::kHealthy;
  LogType log = LogType::kJob;

  std::vector<Pattern> patterns;
  std::string unless;
  std::string traceback;
  CodeFamily family = CodeFamily::kNone;
  /// Empty, with a family: any code.
  std::vector<uint32_t> codes;
  std::vector<WordTest> words;
  bool detector = false;

  bool fatal = false;
  bool confirms = false;
  bool advisory = false;
  std::vector<Cause> explains;
  std::optional<Remedy> remedy;
  /// The scheduler that prints this line.
  std::optional<Scheduler> scheduler;

  std::string explanation;
  std::vector<Advice> advice;
  std::string source;
  std::string example;
  bool fromSite = false;

  Role role() const { return roleOf(kind); }
};

/// What is said of a cause when the rule that found it says nothing more exact.
struct CauseGuide {
  Cause cause = Cause::kHealthy;
  std::string title;
  std::string explanation;
  std::vector<Advice> advice;
};

/// How to read one DRA driver's devices. Each list names attributes, of which the first that a device has counts.
struct DraDriver {
  std::string name;
  bool accelerators = true;
  std::vector<std::string> uuid;
  std::vector<std::string> parentUuid;
  std::vector<std::string> pci;
  std::vector<std::string> model;
  std::vector<std::string> driverVersion;
  /// The keys of the taints that it sets for an Xid and for a lost device.
  std::string xidTaint;
  std::string lostTaint;
  bool healthService = false;
  /// It takes a faulty device out of its slice.
  bool withdraws = false;
  /// What its health reports can and cannot show.
  std::string detects;
};

struct RuleBook {
  std::vector<Rule> rules;
  std::vector<CauseGuide> guides;
  std::vector<DraDriver> draDrivers;
};

}  // namespace inquest
