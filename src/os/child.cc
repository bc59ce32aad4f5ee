#include "os/child.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"

namespace inquest {
namespace {

constexpr std::string_view kUsualPath =
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/slurm/bin:/opt/rocm/bin";

/// Children that were past their deadline, and may yet end.
std::vector<pid_t>& abandoned() {
  thread_local std::vector<pid_t> pids;
  return pids;
}

void closeAllBut(std::initializer_list<int> kept) {
  for (const std::string& name : namesIn("/proc/self/fd")) {
    const auto number = static_cast<int>(parseInteger(name).value_or(0));
    if (number > STDERR_FILENO && std::ranges::find(kept, number) == kept.end()) close(number);
  }
}

void resetSignals() {
  for (const int number : {SIGTERM, SIGINT, SIGPIPE, SIGALRM}) static_cast<void>(signal(number, SIG_DFL));
  sigset_t none{};
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

/// Slurm may start a hook with its standard streams closed, and their numbers must stay free for the child's.
Descriptor aboveStandardStreams(int number) {
  const Descriptor low(number);
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Descriptor memoryFile() { return aboveStandardStreams(memfd_create("inquest", MFD_CLOEXEC)); }

size_t sizeOf(const Descriptor& file) {
  return static_cast<size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_CUR), 0));
}

std::string contentsOf(const Descriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return {};
  std::string bytes(std::min(static_cast<size_t>(status.st_size), Child::kLargestOutput), '\0');
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(pread(file.get(), bytes.data(), bytes.size(), 0), 0)));
  return bytes;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto replaces = [&](std::string_view change) {
      return variable.starts_with(change.substr(0, std::min(change.find('='), change.size() - 1) + 1));
    };
    if (std::ranges::none_of(changes, replaces) && variable != "PATH=") variables.emplace_back(variable);
  }
  std::ranges::copy_if(changes, std::back_inserter(variables),
                       [](std::string_view change) { return contains(change, "="); });
  if (environmentVariable("PATH").empty()) variables.push_back(fmt::format("PATH={}", kUsualPath));
  return variables;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A copy of the process must never return into its parent's code.
[[noreturn]] void runAndExit(const std::function<void()>& function) {
  try {
    function();
  } catch (const std::exception& error) {
    fmt::print(stderr, "internal error: {}\n", error.what());
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

std::string Finished::problem() const {
  const std::string_view said = trim(trim(err).empty() ? out : err);
  std::string text = shortened(printable(said.substr(0, said.find('\n'))), 300);
  if (how == How::kNotStarted || how == How::kTimedOut) return text;
  return fmt::format("{} {}{}{}", how == How::kExited ? "exited" : "died of signal", status, text.empty() ? "" : ": ",
                     text);
}

Child::Child(const std::function<void(int)>& body, const ChildOptions& options)
    : out_(memoryFile()),
      err_(memoryFile()),
      timeout_(options.timeout),
      deadline_(std::chrono::steady_clock::now() + options.timeout),
      atDeadline_(options.atDeadline) {
  std::erase_if(abandoned(), [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
  // Where no lock can be made, looking without one is better than not looking.
  if (!options.lockFile.empty())
    lock_ = aboveStandardStreams(
        open(options.lockFile.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  if (lock_ && flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    const Duration age = currentTime() - modificationTime(options.lockFile).value_or(Instant());
    if (age > options.timeout) {
      result_ = {Finished::How::kTimedOut, 0, {}, fmt::format("a query from {} ago still hangs", formatSpan(age))};
      return;
    }
  }
  const Descriptor input = memoryFile();
  if (out_ && err_ && input.writeAll(options.input) && lseek(input.get(), 0, SEEK_SET) == 0) pid_ = fork();
  if (pid_ < 0) result_.err = "cannot start a process: " + lastSystemError();
  if (pid_ != 0) return;
  runAndExit([&] {
    // Slurm kills a hook's process group when the hook ends.
    setsid();
    resetSignals();
    if (atDeadline_ != AtDeadline::kLeave) prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input.get(), STDIN_FILENO);
    dup2(err_.get(), STDOUT_FILENO);
    dup2(err_.get(), STDERR_FILENO);
    closeAllBut({out_.get(), lock_.get()});
    if (lock_ && flock(lock_.get(), LOCK_EX) == 0) {
      futimens(lock_.get(), nullptr);
      fcntl(lock_.get(), F_SETFD, 0);
    }
    body(out_.get());
  });
}

Child Child::start(const Command& command, const ChildOptions& options) {
  const auto body = [&](int output) {
    constexpr int kCannotRun = 126;
    dup2(output, STDOUT_FILENO);
    Command words = command;
    std::vector<std::string> variables = environmentWith(options.environment);
    execve(words.front().c_str(), pointersTo(words).data(), pointersTo(variables).data());
    fmt::print(stderr, "{}: {}\n", command.front(), lastSystemError());
    _exit(kCannotRun);
  };
  return {body, options};
}

Child Child::call(const std::function<std::string()>& function, const ChildOptions& options) {
  const auto body = [&](int output) {
    if (!Descriptor(output).writeAll(function())) _exit(EXIT_FAILURE);
  };
  return {body, options};
}

Child Child::ended(Finished result) {
  Child child;
  child.result_ = std::move(result);
  return child;
}

void Child::abandon() {
  if (atDeadline_ != AtDeadline::kLeave) kill(-pid_, atDeadline_ == AtDeadline::kKill ? SIGKILL : SIGTERM);
  abandoned().push_back(std::exchange(pid_, -1));
  lock_ = Descriptor();
}

Finished Child::finish() {
  constexpr Duration kLongestPause = std::chrono::milliseconds(20);
  if (pid_ < 0) return result_;
  const auto floods = [this] { return sizeOf(out_) + sizeOf(err_) > kLargestOutput; };
  const auto cutShort = [&] {
    const std::string why = floods() ? fmt::format("more than {} MB of output", kLargestOutput >> 20U)
                                     : "no answer in " + formatSpan(timeout_);
    return Finished{Finished::How::kTimedOut, 0, {}, why + "\n" + contentsOf(err_)};
  };
  int status = 0;
  for (Duration pause(200); waitpid(pid_, &status, WNOHANG) == 0; pause = std::min(pause * 3 / 2, kLongestPause)) {
    if (floods() || std::chrono::steady_clock::now() > deadline_) {
      abandon();
      return cutShort();
    }
    std::this_thread::sleep_for(pause);
  }
  pid_ = -1;
  // A daemon that it started may have inherited the lock.
  if (lock_) flock(lock_.get(), LOCK_UN);
  if (floods()) return cutShort();
  const bool exited = WIFEXITED(status);
  return {exited ? Finished::How::kExited : Finished::How::kSignalled, exited ? WEXITSTATUS(status) : WTERMSIG(status),
          contentsOf(out_), contentsOf(err_)};
}

namespace {

void keepOnly(int keptFile) {
  const int nothing = open("/dev/null", O_RDWR);  // NOLINT(android-cloexec-open): becomes the standard streams
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  closeAllBut({keptFile});
}

void detach(const std::function<void()>& function, int keptFile) {
  const pid_t parent = fork();
  if (parent > 0) TEMP_FAILURE_RETRY(waitpid(parent, nullptr, 0));
  if (parent != 0) return;
  setsid();
  if (fork() != 0) _exit(EXIT_SUCCESS);
  runAndExit([&] {
    keepOnly(keptFile);
    resetSignals();
    function();
  });
}

void endAfter(Duration limit) { alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(limit).count())); }

}  // namespace

void runDetached(const std::function<void()>& function, Duration limit) {
  const auto body = [&] {
    endAfter(limit);
    function();
  };
  detach(body, -1);
}

Result<Companion> startCompanion(const std::function<void(const Descriptor&)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return failure("cannot make a socket: " + lastSystemError());
  const Descriptor theirs = aboveStandardStreams(ends[0]);
  Descriptor ours = aboveStandardStreams(ends[1]);
  const pid_t pid = theirs && ours ? fork() : -1;
  if (pid < 0) return failure("cannot start a process: " + lastSystemError());
  if (pid > 0) return Companion{pid, std::move(ours)};
  runAndExit([&] {
    setsid();
    // A scheduler sends these to every process of a job, and the parent's handlers are not for this one.
    for (const int number : {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) static_cast<void>(signal(number, SIG_IGN));
    for (const int number : {SIGCHLD, SIGCONT, SIGTSTP, SIGWINCH}) static_cast<void>(signal(number, SIG_DFL));
    resetSignals();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    keepOnly(theirs.get());
    serve(theirs);
  });
}

CleanUpGuard::CleanUpGuard(const std::function<void()>& cleanUp, Duration limit) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  const Descriptor theirs(ends[0]);
  line_ = Descriptor(ends[1]);
  const auto body = [&] {
    char dismissal = 0;
    if (TEMP_FAILURE_RETRY(read(theirs.get(), &dismissal, 1)) == 1) return;
    endAfter(limit);
    // A new thread has none of the connections that were closed under this one.
    std::jthread(cleanUp).join();
  };
  detach(body, theirs.get());
}

void CleanUpGuard::dismiss() const { send(line_.get(), "x", 1, MSG_NOSIGNAL); }

Result<void> becomeUser(uid_t uid, gid_t gid, const std::string& name) {
  if (geteuid() == uid) return {};
  const bool hasGroups = (!name.empty() && initgroups(name.c_str(), gid) == 0) || setgroups(0, nullptr) == 0;
  if (hasGroups && setgid(gid) == 0 && setuid(uid) == 0) return {};
  return failure(fmt::format("cannot become user {}: {}", uid, lastSystemError()));
}

std::string findProgram(const std::string& name, const std::vector<std::string>& folders) {
  const auto runs = [](const std::string& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
  };
  if (contains(name, "/")) return runs(name) ? name : std::string();
  const std::string list = fmt::format("{}:{}:{}", environmentVariable("PATH"), fmt::join(folders, ":"), kUsualPath);
  for (const std::string_view folder : split(list, ':')) {
    // A relative folder would let the working directory choose what root runs.
    if (std::string path = fmt::format("{}/{}", folder, name); folder.starts_with('/') && runs(path)) return path;
  }
  return {};
}

Child startProgram(Command command, const std::vector<std::string>& folders, const ChildOptions& options) {
  const std::string path = findProgram(command.front(), folders);
  if (path.empty()) return Child::ended({.err = command.front() + " was not found"});
  command.front() = path;
  return Child::start(command, options);
}

}  // namespace inquest
