#include "node/system_tree.h"

#include <fcntl.h>

#include <filesystem>

#include <fmt/format.h>

#include "base/cursor.h"
#include "os/machine.h"
#include "os/small_files.h"

namespace inquest {

bool SystemTree::has(std::string_view path) const { return access(pathOf(path).c_str(), F_OK) == 0; }

std::string SystemTree::text(std::string_view path) const {
  const Descriptor file(open(pathOf(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 4096> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
  const ssize_t count = file ? read(file.get(), bytes.data(), bytes.size()) : 0;
  return std::string(trim({bytes.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))}));
}

std::string SystemTree::wholeText(std::string_view path) const {
  return readRegularFile(pathOf(path), size_t{16} << 20U).value_or("");
}

std::optional<int64_t> SystemTree::number(std::string_view path) const {
  const std::string digits = text(path);
  return digits.starts_with("0x") ? parseInteger(digits.substr(2), 16) : parseInteger(digits);
}

std::vector<std::string> SystemTree::names(std::string_view folder) const { return namesIn(pathOf(folder)); }

std::string SystemTree::linkName(std::string_view path) const {
  std::error_code ignored;
  return std::filesystem::read_symlink(pathOf(path), ignored).filename();
}

std::optional<Instant> SystemTree::bootTime() const {
  // The kernel's log stops its clock while the machine sleeps, as this one does.
  if (isLive())
    return currentTime() - std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
  const std::string statistics = "\n" + readRegularFile(pathOf("/proc/stat")).value_or("");
  Cursor cursor(std::string_view(statistics).substr(std::min(statistics.find("\nbtime "), statistics.size())));
  int64_t seconds = 0;
  if (cursor.take("\nbtime ") && cursor.takeNumber(seconds, 1, 10)) return Instant(std::chrono::seconds(seconds));
  const std::string uptime = text("/proc/uptime");
  if (Cursor(uptime).takeNumber(seconds, 1, 10))
    return modificationTime(pathOf("/proc/uptime")).value_or(Instant()) - std::chrono::seconds(seconds);
  return std::nullopt;
}

std::optional<bool> SystemTree::runs(std::string_view program, std::string_view pidFile) const {
  constexpr size_t kLongestProcessName = 15;
  const auto isIt = [&](const std::string& pid) {
    return !pid.empty() && isDigit(pid.front()) &&
           text(fmt::format("/proc/{}/comm", pid)).substr(0, kLongestProcessName) ==
               program.substr(0, kLongestProcessName);
  };
  if (isIt(text(pidFile)) || std::ranges::any_of(names("/proc"), isIt)) return true;
  // hidepid, and a container's own numbering, both hide the kernel's first thread.
  if (isLive() ? text("/proc/2/comm") != "kthreadd" : !has("/proc")) return std::nullopt;
  return false;
}

std::string SystemTree::jobOf(int64_t pid) const {
  const std::string groups = text(fmt::format("/proc/{}/cgroup", pid));
  const size_t step = groups.find("/step_", groups.find("slurm"));
  if (step == std::string::npos) return {};
  // "job_4182", or from Slurm 26.05 the job's SLUID.
  Cursor folder(baseName(std::string_view(groups).substr(0, step)));
  folder.take("job_");
  return std::string(folder.takeWhile(isAlnum));
}

std::string_view valueOfLine(std::string_view text, std::string_view start) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(start)) return trim(line.substr(start.size()));
  }
  return {};
}

}  // namespace inquest
