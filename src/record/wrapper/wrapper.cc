#include "record/wrapper/wrapper.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include <fmt/format.h>

#include "os/machine.h"
#include "os/stop_signal.h"
#include "record/wrapper/recorder_link.h"
#include "record/wrapper/relay.h"
#include "record/wrapper/terminal_mirror.h"

namespace inquest {
namespace {

constexpr int kExitOwnError = 125;
constexpr int kExitCannotRun = 126;
constexpr int kExitNotFound = 127;
constexpr int kShellsSignalBase = 128;

bool isSameFile(int one, int other) {
  struct stat first{};
  struct stat second{};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/// Takes the number of a standard stream that is closed, so that nothing else does. The command finds it closed still.
bool holdIfClosed(int stream) {
  if (fcntl(stream, F_GETFD) >= 0) return false;
  return open("/dev/null", O_RDWR | O_CLOEXEC) == stream;
}

class Wrapper {
 public:
  explicit Wrapper(Launch launch) : launch_(std::move(launch)) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) isClosed_.push_back(holdIfClosed(stream));
    launch_.isInteractive = isatty(STDIN_FILENO) == 1;
    sigfillset(&waited_);
    // Job control stops this process with the command.
    for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&waited_, number);
    pthread_sigmask(SIG_BLOCK, &waited_, &inheritedMask_);
    inheritedChildAction_ = signal(SIGCHLD, SIG_DFL);
    recorder_.emplace(launch_);
    // One relay for both keeps their order.
    sharesOutput_ = isSameFile(STDOUT_FILENO, STDERR_FILENO);
    for (const size_t index : {0U, 1U}) {
      Descriptor copy = recorder_->takeOutput(index);
      if (!isClosed_[index + 1] && (index == 0 || !sharesOutput_))
        relays_.at(index) = Relay::open(static_cast<int>(index) + STDOUT_FILENO, std::move(copy));
    }
  }

  [[noreturn]] void run() {
    const Descriptor ended(eventfd(0, EFD_CLOEXEC));
    std::atomic<int> pumping = 0;
    // The command's process is made while this one has no other thread, whose locks it would inherit.
    forkCommand();
    std::vector<std::jthread> pumps = startPumps(ended, pumping);
    std::optional<TerminalMirror> mirror;
    for (const size_t index : {0U, 1U}) {
      if (relays_.at(index) && launch_.isInteractive &&
          isSameFile(STDIN_FILENO, static_cast<int>(index) + STDOUT_FILENO))
        mirror.emplace(relays_.at(index)->ownEnd());
    }
    const bool hasStarted = releaseCommand();
    for (const std::unique_ptr<Relay>& relay : relays_) {
      if (relay) relay->closeCommandsEnd();
    }
    while (!status_) {
      handleSignal(std::chrono::milliseconds(mirror ? 30 : 250));
      if (mirror) mirror->look();
      if (std::ranges::any_of(relays_, [](const auto& relay) { return relay && relay->isWriting(); }))
        recorder_->tell({{"type", "held_up"}}, /*mayBeLost=*/true);
    }
    if (mirror) mirror->restore();
    eventfd_write(ended.get(), 1);
    // A reader that takes no more must not make this process immune to signals.
    while (pumping > 0) {
      if (const int number = handleSignal(std::chrono::hours(1)); isEnding(number) && !pumpsEndSoon(pumping))
        dieOf(number);
    }
    pumps.clear();
    finish(*status_, hasStarted);
  }

 private:
  static bool isEnding(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
  }

  static bool pumpsEndSoon(const std::atomic<int>& pumping) {
    for (int tries = 0; tries < 100 && pumping > 0; ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return pumping == 0;
  }

  std::vector<std::jthread> startPumps(const Descriptor& ended, std::atomic<int>& pumping) {
    useSmallStacks();
    std::vector<std::jthread> pumps;
    try {
      for (const std::unique_ptr<Relay>& relay : relays_) {
        if (!relay) continue;
        ++pumping;
        pumps.emplace_back([&, &own = *relay] {
          own.pump(ended);
          --pumping;
          kill(getpid(), SIGCHLD);
        });
      }
    } catch (const std::system_error& error) {
      runUnrecorded(error.what());
    }
    return pumps;
  }

  [[noreturn]] void runUnrecorded(const std::string& why) {
    say("this run is not recorded, and goes on: cannot start a thread or a process: " + why);
    for (const pid_t helper : {recorder_->pid(), command_}) {
      if (helper > 0 && kill(helper, SIGKILL) == 0) waitpid(helper, nullptr, 0);
    }
    execCommand(Descriptor());
  }

  [[noreturn]] void becomeCommand(pid_t wrapper, const Descriptor& failures) {
    // SIGKILL cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (char mark = 0; getppid() != wrapper || read(failures.get(), &mark, 1) != 1) _exit(kExitOwnError);
    if (relays_[0]) dup2(relays_[0]->commandsEnd(), STDOUT_FILENO);
    if (const std::unique_ptr<Relay>& errors = relays_.at(sharesOutput_ ? 0 : 1); errors && !isClosed_[STDERR_FILENO])
      dup2(errors->commandsEnd(), STDERR_FILENO);
    // NOLINTBEGIN(concurrency-mt-unsafe): a new process has one thread
    if (!recorder_->runId().empty()) setenv("INQUEST_RUN_ID", recorder_->runId().c_str(), 1);
    setenv("INQUEST_RUN_SOCKET", recorder_->socketName().c_str(), 1);
    if (launch_.onStall != OnStall::kReport) setenv("TORCH_FR_BUFFER_SIZE", "2000", 0);
    // NOLINTEND(concurrency-mt-unsafe)
    execCommand(failures);
  }

  [[noreturn]] void execCommand(const Descriptor& failures) {
    static_cast<void>(signal(SIGCHLD, inheritedChildAction_));
    pthread_sigmask(SIG_SETMASK, &inheritedMask_, nullptr);
    std::vector<char*> words;
    words.reserve(launch_.command.size() + 1);
    for (std::string& word : launch_.command) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words.front(), words.data());
    const bool isAbsent = errno == ENOENT;
    say(fmt::format("{}: {}", launch_.command.front(), isAbsent ? "command not found" : lastSystemError()));
    failures.writeAll("x");
    _exit(isAbsent ? kExitNotFound : kExitCannotRun);
  }

  /// It waits for `releaseCommand`.
  void forkCommand() {
    std::array ends = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) runUnrecorded(lastSystemError());
    commandLine_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    const pid_t wrapper = getpid();
    command_ = fork();
    if (command_ == 0) becomeCommand(wrapper, theirs);
    if (command_ < 0) runUnrecorded(lastSystemError());
  }

  /// False if the command could not be run.
  bool releaseCommand() {
    commandLine_.writeAll("x");
    recorder_->tell({{"type", "started"}, {"pid", command_}});
    char mark = 0;
    return read(commandLine_.get(), &mark, 1) != 1;
  }

  /// As a container's first process, it inherits every orphan.
  void reap() {
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid == command_) status_ = status;
      if (pid == recorder_->pid()) recorder_->noteEnded();
    }
  }

  void passOn(const siginfo_t& info) {
    const int number = info.si_signo;
    wasInterrupted_ = wasInterrupted_ || number == SIGINT;
    if (number == SIGWINCH) {
      for (const std::unique_ptr<Relay>& relay : relays_) {
        if (relay) relay->copyWindowSize();
      }
    } else if (getpgid(command_) == getpgrp()) {
      // A second SIGUSR1 would be a second checkpoint, and a second SIGINT ends a clean shutdown.
      const bool isFromKeys = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
      if (isFromKeys || recorder_->alsoGot(number).value_or(false)) return;
    }
    kill(command_, number);
  }

  /// Gives the signal that came, if one did.
  int handleSignal(std::chrono::milliseconds patience) {
    const timespec span{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    siginfo_t info{};
    const int number = sigtimedwait(&waited_, &info, &span);
    const bool isOwn = info.si_code == SI_USER && info.si_pid == getpid();
    if (number == SIGCHLD) reap();
    if (number > 0 && number != SIGCHLD && !isOwn && !status_) passOn(info);
    return number;
  }

  void waitForRecorder(std::chrono::seconds patience) {
    using Clock = std::chrono::steady_clock;
    for (auto deadline = Clock::now() + patience; recorder_->pid() > 0;) {
      if (Clock::now() >= deadline) {
        kill(recorder_->pid(), SIGKILL);
        say("the recording was not finished in time, so its end may be missing");
        return;
      }
      if (isEnding(handleSignal(std::chrono::milliseconds(100))))
        deadline = std::min(deadline, Clock::now() + std::chrono::seconds(5));
    }
  }

  [[noreturn]] static void dieOf(int number) {
    // The command has dumped its own.
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    static_cast<void>(signal(number, SIG_DFL));
    sigset_t only{};
    sigemptyset(&only);
    sigaddset(&only, number);
    static_cast<void>(raise(number));
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    _exit(kShellsSignalBase + number);
  }

  [[noreturn]] void finish(int status, bool hasStarted) {
    for (std::unique_ptr<Relay>& relay : relays_) {
      if (relay) relay->leaveBehind();
    }
    const bool wasSignalled = WIFSIGNALED(status);
    JsonObject end{{"type", "end"},
                   {wasSignalled ? "signal" : "status", wasSignalled ? WTERMSIG(status) : WEXITSTATUS(status)}};
    if (!hasStarted) end["not_started"] = true;
    if (wasInterrupted_ && status != 0) end["interrupted"] = true;
    recorder_->tell(end);
    waitForRecorder(std::chrono::seconds(status == 0 ? 15 : 45));
    if (wasSignalled) dieOf(WTERMSIG(status));
    // Its own writes would have failed, and what it wrote is cut short.
    const bool lostOutput =
        std::ranges::any_of(relays_, [](const auto& relay) { return relay && relay->hasLostOutput(); });
    _exit(status == 0 && lostOutput ? EXIT_FAILURE : WEXITSTATUS(status));
  }

  Launch launch_;
  std::vector<bool> isClosed_;
  sigset_t waited_{};
  sigset_t inheritedMask_{};
  void (*inheritedChildAction_)(int) = nullptr;
  std::optional<RecorderLink> recorder_;
  bool sharesOutput_ = false;
  std::array<std::unique_ptr<Relay>, 2> relays_;
  pid_t command_ = -1;
  /// Starts the command, and tells whether that failed.
  Descriptor commandLine_;
  std::optional<int> status_;
  bool wasInterrupted_ = false;
};

}  // namespace

void runWrapped(Launch launch) { Wrapper(std::move(launch)).run(); }

}  // namespace inquest
