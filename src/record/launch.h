#pragma once

#include "base/enum_names.h"
#include "base/json.h"
#include "model/settings.h"
#include "os/settings_file.h"

namespace inquest {

enum class OnStall : uint8_t { kReport, kDump, kKill };
constexpr auto namesOf(OnStall /*tag*/) { return std::to_array<std::string_view>({"report", "dump", "kill"}); }

/// What is to be recorded, as the wrapper tells its recorder.
struct Launch {
  Command command;
  std::string project;
  std::string name;
  std::map<std::string, std::string> params;
  OnStall onStall = OnStall::kReport;
  bool isQuiet = false;
  /// A person started it at a terminal or in a notebook, so it is a run of its own, in whatever job or pod.
  bool isInteractive = false;
  SettingFlags flags;
};

Json launchAsJson(const Launch& launch);
Launch launchOf(const Json& json);

// The wrapper's recorder finds these open, beside its messages on stdin and its answer on stdout.
constexpr int kRecordedStdout = 3;
constexpr int kRecordedStderr = 4;
/// It writes the number of each signal that it gets here.
constexpr int kSignalReports = 5;

}  // namespace inquest
