#pragma once

#include <optional>
#include <string>

#include "model/evidence.h"
#include "model/settings.h"
#include "slurm/jobs.h"

// Whatever touches a user's files or submits their script runs in a fresh copy of this program, which has none of this
// one's variables and has become that user.
namespace inquest {

/// The only argument of that copy.
constexpr std::string_view kOwnersTaskWord = "as-job-owner";

/// Nothing if there is no such file. With `notAfter`, one that was changed later is an error.
Result<std::optional<std::string>> readAsOwner(uid_t owner, const std::string& path, size_t limit,
                                               std::optional<Instant> notAfter = {});

/// Copies the output that the next attempt would overwrite, unless the epilog has.
Result<void> keepOutputAsOwner(const JobAttempt& attempt, bool isRequeue, const Settings& settings);

struct OwnersCommand {
  /// The first word is the program's path.
  Command command;
  std::string folder;
  std::string input;
  /// All that it gets, beside the owner's name, home and shell.
  Fields environment;
};

/// Its output.
Result<std::string> runAsOwner(uid_t owner, const OwnersCommand& command);

/// The copy's side: it takes its task from standard input, and gives the exit status.
int carryOutOwnersTask();

}  // namespace inquest
