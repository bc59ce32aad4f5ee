#include "os/machine.h"

#include <pthread.h>
#include <pwd.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>

#include <absl/time/time.h>

#include "base/cursor.h"

namespace inquest {
namespace {

TimeZone wrap(absl::TimeZone zone, std::string name) {
  return {std::move(name), [zone](Instant face) {
            const auto whole = std::chrono::floor<std::chrono::seconds>(face);
            const absl::CivilSecond civil = absl::CivilSecond(1970, 1, 1) + whole.time_since_epoch().count();
            return Instant(std::chrono::seconds(absl::ToUnixSeconds(absl::FromCivil(civil, zone)))) + (face - whole);
          }};
}

std::optional<int> parseOffset(std::string_view text) {
  Cursor cursor(text);
  cursor.take("UTC");
  const bool behind = cursor.take('-');
  int hours = 0;
  int minutes = 0;
  if (!behind && !cursor.take('+')) return std::nullopt;
  if (cursor.takeNumber(hours, 4, 4)) {
    minutes = hours % 100;
    hours /= 100;
  } else if (!cursor.takeNumber(hours, 1, 2) || (cursor.take(':') && !cursor.takeNumber(minutes, 2, 2))) {
    return std::nullopt;
  }
  if (!cursor.atEnd() || hours > 14 || minutes > 59) return std::nullopt;
  return (behind ? -1 : 1) * (hours * 60 + minutes);
}

}  // namespace

Instant currentTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

TimeZone localTimeZone() {
  const absl::TimeZone zone = absl::LocalTimeZone();
  std::error_code ignored;
  const bool isFile = zone.name() == "localtime" || zone.name().starts_with('/');
  const std::string name = isFile ? std::filesystem::read_symlink("/etc/localtime", ignored).string() : zone.name();
  constexpr std::string_view kDatabase = "zoneinfo/";
  if (const size_t at = name.find(kDatabase); at != std::string::npos)
    return wrap(zone, name.substr(at + kDatabase.size()));
  return wrap(zone, isFile ? zone.At(absl::FromChrono(std::chrono::system_clock::now())).zone_abbr : name);
}

Result<TimeZone> loadTimeZone(const std::string& name) {
  if (const auto offset = parseOffset(name)) return TimeZone::fixed(*offset);
  absl::TimeZone zone;
  if (name.starts_with('/') || contains(name, "..") || !absl::LoadTimeZone(name, &zone)) {
    return failure("unknown time zone '" + name + "'; use a name such as Europe/Paris, or an offset such as +02:00");
  }
  return wrap(zone, name);
}

std::string_view environmentVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return value == nullptr ? "" : value;
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string_view whole = name.data();
  return std::string(whole.substr(0, whole.find('.')));
}

std::string loginName() {
  if (const std::string_view caller = environmentVariable("SUDO_USER"); !caller.empty() && geteuid() == 0)
    return std::string(caller);
  const passwd* entry = getpwuid(geteuid());  // NOLINT(concurrency-mt-unsafe): only the main thread asks
  return entry == nullptr ? std::to_string(geteuid()) : entry->pw_name;
}

std::string ownProgram() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

size_t usableCores() {
  cpu_set_t cores{};
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores)) : 1;
}

void useSmallStacks() {
  constexpr size_t kStack = size_t{2} << 20U;
  pthread_attr_t small{};
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, kStack);
  pthread_setattr_default_np(&small);
  pthread_attr_destroy(&small);
}

}  // namespace inquest
