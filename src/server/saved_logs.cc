#include "server/saved_logs.h"

#include <semaphore>

#include "kubernetes/object_facts.h"
#include "os/machine.h"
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

std::optional<std::string> SavedLogs::read(const std::string& name) const {
  try {
    if (auto spooled = site_.spool().get(files_.log(name))) return spooled;
    return hasMissed_ ? std::nullopt : site_.stores.blobs->get(files_.log(name));
  } catch (const StoreError&) {
    hasMissed_ = true;
    return std::nullopt;
  }
}

void SavedLogs::checkAllWasFound() const {
  if (hasMissed_) throw StoreError("saved logs could not be read");
}

std::optional<LogKeeper::Kept> SavedLogs::find(const LogName& name) const {
  auto served = read(name.key() + ".whole");
  const bool isWhole = served.has_value();
  if (!served) served = read(name.key() + ".part");
  if (auto copy = read(name.key() + ".node")) return Kept{joinedLogs(std::move(*copy), served.value_or("")), isWhole};
  return served ? std::optional(Kept{std::move(*served), isWhole}) : std::nullopt;
}

void SavedLogs::keep(const LogName& name, const Kept& log) {
  const std::string key = files_.log(name.key() + (log.isWhole ? ".whole" : ".part"));
  const std::string text = redactSecrets(log.text);
  try {
    try {
      site_.stores.blobs->put(key, text);
      site_.spool().remove(key);
      if (log.isWhole) site_.stores.blobs->remove(files_.log(name.key() + ".part"));
    } catch (const StoreError&) {
      if (site_.settings.store.s3.url.empty()) throw;
      // Nobody could send it again.
      site_.spool().put(key, text);
    }
  } catch (const StoreError& error) {
    say(std::string("a log was not saved: ") + error.what());
  }
}

void SavedLogs::keepAgentsCopy(const LogName& name, std::string_view text) const {
  site_.stores.blobs->put(files_.log(name.key() + ".node"), redactSecrets(text));
}

void sendSpooledLogs(Site& site) {
  constexpr std::string_view kRunsStart = "runs/run-";
  for (const StoredFile& file : site.spool().list("runs/")) {
    const std::string run =
        urlDecoded(file.name.substr(kRunsStart.size(), file.name.find("/logs/") - kRunsStart.size()));
    // Any other is still being written.
    if (!file.name.ends_with(".whole") && !file.name.ends_with(".part")) continue;
    if (const auto text = site.spool().get(file.name); text && site.store.run(run)) {
      site.stores.blobs->put(file.name, *text);
      site.store.stir(run, currentTime() + Site::kLull, /*isTrouble=*/false);
    }
    site.spool().remove(file.name);
  }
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
