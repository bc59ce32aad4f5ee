#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "base/result.h"
#include "execute/by_hand.h"
#include "model/records.h"
#include "os/settings_file.h"
#include "report/text_page.h"

// What all commands share. Only flags/ knows the flag parser, which is slow to compile.

namespace inquest {

enum class Format : uint8_t { kText, kJson, kMarkdown, kHtml };
constexpr auto namesOf(Format /*tag*/) { return std::to_array<std::string_view>({"text", "json", "markdown", "html"}); }

constexpr int kExitDone = 0;
constexpr int kExitFault = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitCouldNotLook = 3;
constexpr int kExitRefused = 4;
constexpr int kExitRunUsage = 125;

struct CommonOptions {
  Format format = Format::kText;
  TextStyle style;
  LoadedSettings loaded;

  const Settings& settings() const { return loaded.settings; }
  bool wantsJson() const { return format == Format::kJson; }
};

struct Output {
  std::string text;
  int status = kExitDone;
  /// For stderr.
  std::string complaints;
};

struct DiagnoseOptions {
  std::vector<std::string> targets;
  std::string run;
  std::string timeZone;
  std::vector<std::string> failOn;
  std::string bundle;
  std::string modelRevision;
  bool anonymize = false;
  bool noRedact = false;
  std::vector<std::string> logs;
  std::optional<int> attempt;
  std::string probe;
  std::string selector;
  std::string scheduler;
  bool watch = false;
  std::string interval = "10s";
  bool attach = false;
};

struct CheckOptions {
  bool deep = false;
  bool printBaseline = false;
  bool forJob = false;
};

struct SilenceOptions {
  std::string target;
  std::string check;
  std::string span;
  std::string reason;
};

struct RunsOptions {
  RunQuery query;
  std::string since = "7d";
  std::string until;
  size_t limit = 20;
};

/// For a flag's value.
Result<Duration> spanOfFlag(std::string_view flag, const std::string& text);
/// A time, or how long ago. Nothing for an empty text.
Result<std::optional<Instant>> timeOfFlag(std::string_view flag, const std::string& text);

// An error is bad usage or unusable input.
Result<Output> runDiagnose(const CommonOptions& common, const DiagnoseOptions& options);
Result<Output> runExplain(const CommonOptions& common, const std::vector<std::string>& words);
Result<Output> runRulesList(const CommonOptions& common);
Result<Output> runRulesCheck(const CommonOptions& common, const std::string& folder);
Result<Output> runRuns(const CommonOptions& common, const RunsOptions& options);
Result<Output> runCompare(const CommonOptions& common, const std::string& a, const std::string& b);
Result<Output> runCheck(const CommonOptions& common, const CheckOptions& options);
Result<Output> runConfigCheck(const CommonOptions& common);
Result<Output> runHistory(const CommonOptions& common, const std::string& at);
Result<Output> runFix(const CommonOptions& common, const ActionRequest& request);
Result<Output> runRelease(const CommonOptions& common, const ActionRequest& request);
Result<Output> runSilence(const CommonOptions& common, const SilenceOptions& options);
Result<Output> runStatus(const CommonOptions& common);

}  // namespace inquest
