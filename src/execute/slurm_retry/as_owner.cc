#include "execute/slurm_retry/as_owner.h"

#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <filesystem>
#include <iostream>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "slurm/output_files.h"
#include "store/job_spool.h"

namespace inquest {
namespace {

/// The task is one line of JSON, and any bytes after it are its input.
Result<std::string> askOwnersProcess(uid_t owner, JsonObject task, std::string_view input, Duration timeout) {
  task["uid"] = owner;
  ChildOptions options{.timeout = timeout, .input = fmt::format("{}\n{}", packJson(task), input), .environment = {""}};
  // Only to start this program again; nothing that it runs gets them.
  for (const char* name : {"LD_LIBRARY_PATH", "ASAN_OPTIONS"})
    options.environment.push_back(fmt::format("{}={}", name, environmentVariable(name)));
  Finished done = Child::start({"/proc/self/exe", std::string(kOwnersTaskWord)}, options).finish();
  if (done.ok()) return std::move(done.out);
  // sbatch gives its reason last.
  const auto lines = split(trim(done.err), '\n');
  return failure(done.how == Finished::How::kExited && !trim(done.err).empty() ? shortened(printable(lines.back()), 300)
                                                                               : done.problem());
}

Result<Fields> becomeOwner(uid_t owner) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(size_t{16} << 10U);
  getpwuid_r(owner, &entry, room.data(), room.size(), &found);
  if (found == nullptr) return failure(fmt::format("this machine knows no user {}", owner));
  return becomeUser(owner, entry.pw_gid, entry.pw_name).map([&] {
    return Fields{
        {"HOME", entry.pw_dir}, {"USER", entry.pw_name}, {"LOGNAME", entry.pw_name}, {"SHELL", entry.pw_shell}};
  });
}

Result<std::string> readForTask(const Json& task) {
  const std::string path = textAt(task, "path");
  if (access(path.c_str(), F_OK) != 0) return "";
  const auto text = readRegularFile(path, static_cast<size_t>(integerAt(task, "limit").value_or(0)));
  if (const auto latest = instantAt(task, "not_after"); text && latest && modificationTime(path) > *latest)
    return failure(path + " has changed since the job was submitted");
  return text.map([](const std::string& bytes) { return "+" + bytes; });
}

Result<void> copyBeside(const std::string& path, const std::string& suffix) {
  const std::string copy = path + suffix;
  const std::string partial = copy + ".partial";
  std::error_code error;
  if (std::filesystem::exists(copy, error)) return {};
  std::filesystem::copy_file(path, partial, std::filesystem::copy_options::overwrite_existing, error);
  if (!error) std::filesystem::rename(partial, copy, error);
  if (!error) return {};
  unlink(partial.c_str());
  return failure(fmt::format("{}: {}", copy, error.message()));
}

Result<void> keepOutputForTask(const Json& task, const std::string& record) {
  JobAttempt attempt{textAt(task, "id"), textAt(task, "raw_id"),
                     static_cast<int>(integerAt(task, "restarts").value_or(0)), textAt(task, "name"),
                     textAt(task, "user")};
  const Instant start = instantAt(task, "start").value_or(Instant());
  attempt.start = start;
  attempt.end = instantAt(task, "end");
  attempt.workDir = textAt(task, "folder");
  attempt.submitLine = textAt(task, "submit_line");
  attempt.record = record;
  const JobSpool spool(textAt(task, "spool"), geteuid());
  for (const auto& [node, share] : spool.sharesOf(textAt(task, "cluster"), attempt.rawId, start, Instant::max())) {
    if (modificationTime(share + std::string(kSavedJobRecord)) &&
        !namesIn(share + std::string(kSavedOutputFolder)).empty())
      return {};
  }
  const std::vector<std::string> paths = findOutput(attempt).paths;
  const auto isAtRisk = [&](const std::string& path) {
    return textAt(task, "is_requeue") == "true" ||
           (!contains(baseName(path), attempt.rawId) && !contains(baseName(path), attempt.id));
  };
  if (std::ranges::none_of(paths, isAtRisk)) return {};
  // Under no node's name, so as not to hide what that node's epilog saves. `diagnose` looks for the record.
  const ShareKey key{textAt(task, "cluster"), attempt.rawId, "retry", start};
  if (std::ranges::all_of(paths, [&](const std::string& path) { return spool.addOutput(key, path).has_value(); }) &&
      spool.add(key, {{std::string(kSavedJobRecord), record}}))
    return {};
  for (const std::string& path : paths) {
    if (auto copied = copyBeside(path, fmt::format(".{}.attempt-{}", attempt.id, attempt.restarts)); !copied)
      return copied;
  }
  return {};
}

std::vector<char*> asArgumentList(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

/// Returns only if it fails.
Error becomeCommand(const Json& task, std::string_view input, const Fields& account) {
  std::vector<std::string> words = textsAt(task, "command");
  std::vector<std::string> variables = textsAt(task, "environment");
  for (const auto& [name, value] : account) {
    const std::string start = name + "=";
    if (std::ranges::none_of(variables, [&](const std::string& variable) { return variable.starts_with(start); }))
      variables.push_back(start + value);
  }
  const std::string folder = textAt(task, "folder");
  if (words.empty() || chdir(folder.c_str()) != 0) return {fmt::format("{}: {}", folder, lastSystemError())};
  const Descriptor file(memfd_create("script", MFD_CLOEXEC));
  if (file && file.writeAll(input) && lseek(file.get(), 0, SEEK_SET) == 0 && dup2(file.get(), STDIN_FILENO) >= 0)
    execve(words.front().c_str(), asArgumentList(words).data(), asArgumentList(variables).data());
  return {fmt::format("{}: {}", words.front(), lastSystemError())};
}

}  // namespace

Result<std::optional<std::string>> readAsOwner(uid_t owner, const std::string& path, size_t limit,
                                               std::optional<Instant> notAfter) {
  return askOwnersProcess(owner, {{"do", "read"}, {"path", path}, {"limit", limit}, {"not_after", orNull(notAfter)}},
                          {}, std::chrono::seconds(30))
      .map([](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text.substr(1)); });
}

Result<void> keepOutputAsOwner(const JobAttempt& attempt, bool isRequeue, const Settings& settings) {
  if (!attempt.start) return {};
  JsonObject task{{"do", "keep_output"},
                  {"id", attempt.id},
                  {"raw_id", attempt.rawId},
                  {"restarts", attempt.restarts},
                  {"name", printable(attempt.name)},
                  {"user", attempt.user},
                  {"cluster", attempt.cluster},
                  {"start", orNull(attempt.start)},
                  {"end", orNull(attempt.end)},
                  {"folder", attempt.workDir},
                  {"submit_line", printable(attempt.submitLine)},
                  {"spool", settings.spoolDir},
                  {"is_requeue", isRequeue}};
  return askOwnersProcess(attempt.uid, std::move(task), attempt.record, std::chrono::minutes(5))
      .map([](const std::string& /*nothing*/) {});
}

Result<std::string> runAsOwner(uid_t owner, const OwnersCommand& command) {
  const auto asEntry = [](const auto& variable) { return variable.first + "=" + variable.second; };
  return askOwnersProcess(owner,
                          {{"do", "run"},
                           {"command", jsonArray(command.command, std::identity())},
                           {"folder", command.folder},
                           {"environment", jsonArray(command.environment, asEntry)}},
                          command.input, std::chrono::minutes(1));
}

int carryOutOwnersTask() {
  std::string line;
  std::getline(std::cin, line);
  const std::string input(std::istreambuf_iterator<char>(std::cin), {});
  const Json task = parseJson(line);
  const auto owner = integerAt(task, "uid");
  const auto carryOut = [&](const Fields& account) -> Result<std::string> {
    if (textAt(task, "do") == "read") return readForTask(task);
    if (textAt(task, "do") == "keep_output") return keepOutputForTask(task, input).map([] { return std::string(); });
    return tl::unexpected(becomeCommand(task, input, account));
  };
  const auto done = owner ? becomeOwner(static_cast<uid_t>(*owner)).and_then(carryOut)
                          : failure("the job's paths, options or variables are not valid UTF-8");
  (done ? std::cout << *done : std::cerr << done.error().message << '\n') << std::flush;
  return done && std::cout ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace inquest
