#include "server/saved_logs.h"

#include <semaphore>

#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "redact/redact.h"

namespace inquest {
namespace {

void saveLogsOf(Site& site, const StoredPod& stored) {
  // The other threads stay free for the next pod.
  static std::counting_semaphore<> followers(8);
  SavedLogs saved(site, stored.run);
  const LogLimits limits{.bytes = logShareOf(site, stored.run), .timeout = std::chrono::seconds(10)};
  const auto save = [&](const LogName& name, const LogLimits& how) {
    if (const auto text = readPodLog(site.cluster->api, name, how); text && !text->empty())
      keepLog(saved, name, *text, how);
  };
  const std::vector<LogName> names = stored.isGone ? std::vector<LogName>() : logsOfPod(stored.pod);
  for (const LogName& name : names) {
    if (!name.ended || !saved.find(name).value_or(LogKeeper::Kept()).isWhole) save(name, limits);
  }
  // Its last words come in the moment before its log is deleted.
  if (names.empty() || names.front().ended || !deletionOf(stored.pod) || !followers.try_acquire()) return;
  save(names.front(), {.bytes = limits.bytes, .timeout = std::chrono::minutes(2), .follows = true});
  followers.release();
}

}  // namespace

Result<void> SavedLogs::write(const std::string& name, std::string_view text) const {
  return folder_.prepare().and_then([&] { return replaceFile(folder_.log(name), redactSecrets(text)); });
}

std::optional<LogKeeper::Kept> SavedLogs::find(const LogName& name) const {
  auto served = readRegularFile(folder_.log(name.key() + ".whole"));
  const bool isWhole = served.has_value();
  if (!served) served = readRegularFile(folder_.log(name.key() + ".part"));
  if (auto copy = readRegularFile(folder_.log(name.key() + ".node")))
    return Kept{joinedLogs(std::move(*copy), served.value_or("")), isWhole};
  return served ? std::optional(Kept{std::move(*served), isWhole}) : std::nullopt;
}

void SavedLogs::keep(const LogName& name, const Kept& log) {
  if (const auto written = write(name.key() + (log.isWhole ? ".whole" : ".part"), log.text); !written) {
    say("a log was not saved: " + written.error().message);
  } else if (log.isWhole) {
    unlink(folder_.log(name.key() + ".part").c_str());
  }
}

Result<void> SavedLogs::keepAgentsCopy(const LogName& name, std::string_view text) const {
  return write(name.key() + ".node", text);
}

size_t logShareOf(Site& site, const std::string& run) {
  // Each may be there from the API and from an agent, and the bundles need room too.
  const auto pods =
      static_cast<uint64_t>(std::max<int64_t>(site.store.countPodsOf(run, currentTime() - std::chrono::hours(1)), 1));
  return std::clamp<size_t>(site.runQuota() / 3 / pods, size_t{16} << 10U, LogLimits().bytes);
}

void saveLogsUntil(Site& site, const std::stop_token& stop) {
  for (uint64_t heard = 0; !stop.stop_requested();) {
    std::optional<StoredPod> stored;
    const bool worked = site.attempt("saving of logs", [&] {
      stored = site.store.takeWantedLogs(currentTime());
      if (stored) saveLogsOf(site, *stored);
      if (stored && !stop.stop_requested()) site.store.markLogsSaved(stored->uid);
    });
    if (!stored || !worked) site.logsWanted.wait(heard, std::chrono::seconds(10), stop);
  }
}

}  // namespace inquest
