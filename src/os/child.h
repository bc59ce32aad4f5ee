#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/settings.h"
#include "os/descriptor.h"

namespace inquest {

enum class AtDeadline : uint8_t {
  kKill,
  /// SIGTERM alone: SIGKILL in the middle of a driver call can freeze a GPU.
  kAsk,
  kLeave
};

struct ChildOptions {
  Duration timeout = std::chrono::seconds(10);
  AtDeadline atDeadline = AtDeadline::kKill;
  /// Children with the same file run one at a time, and none starts beside one that hangs.
  std::string lockFile;
  std::string input;
  /// Each "NAME=value" is set, and each bare name removes the variables that start with it.
  std::vector<std::string> environment;
};

struct Finished {
  enum class How : uint8_t { kExited, kSignalled, kTimedOut, kNotStarted };
  How how = How::kNotStarted;
  /// Or the signal.
  int status = 0;
  std::string out;
  std::string err;

  bool ok() const { return how == How::kExited && status == 0; }
  bool timedOut() const { return how == How::kTimedOut; }
  /// "exited 1: No such node".
  std::string problem() const;
};

/// A process with a deadline. It is never waited for beyond that, since one in a driver or a dead mount cannot be
/// killed.
class Child {
 public:
  static constexpr size_t kLargestOutput = size_t{64} << 20U;

  /// The first word is the program's path.
  static Child start(const Command& command, const ChildOptions& options);
  /// Runs the function in a copy of this process. What it returns is the output.
  static Child call(const std::function<std::string()>& function, const ChildOptions& options);

  /// One that stands for work that needed no process, or could have none.
  static Child ended(Finished result);

  Finished finish();

 private:
  Child() = default;
  Child(const std::function<void(int output)>& body, const ChildOptions& options);
  void abandon();

  pid_t pid_ = -1;
  Descriptor out_;
  Descriptor err_;
  Descriptor lock_;
  Duration timeout_{};
  std::chrono::steady_clock::time_point deadline_;
  AtDeadline atDeadline_ = AtDeadline::kKill;
  Finished result_;
};

/// Runs the function in a process that outlives this one and holds none of its files. It is ended after `limit`.
void runDetached(const std::function<void()>& function, Duration limit);

/// A copy of this process that serves it over a socket, holds none of its other files, and gets SIGTERM when the thread
/// that started it ends. The socket's end of file tells that it has ended.
struct Companion {
  pid_t pid = -1;
  Descriptor line{-1};
};
Result<Companion> startCompanion(const std::function<void(const Descriptor& line)>& serve);

/// Cleans up in a detached process, once this object or this process has ended in any way, SIGKILL included.
class CleanUpGuard {
 public:
  CleanUpGuard(const std::function<void()>& cleanUp, Duration limit);
  /// Nothing is left to clean up.
  void dismiss() const;

 private:
  Descriptor line_;
};

/// For good. Does nothing if this is already that user.
Result<void> becomeUser(uid_t uid, gid_t gid, const std::string& name);

/// Looks in PATH, then in `folders`, then in the usual places, since Slurm's hooks get no PATH. Empty if it is absent.
std::string findProgram(const std::string& name, const std::vector<std::string>& folders);

/// Finds the program and starts it.
Child startProgram(Command command, const std::vector<std::string>& folders, const ChildOptions& options);

}  // namespace inquest
