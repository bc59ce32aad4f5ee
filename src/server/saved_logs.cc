#include "server/saved_logs.h"

#include <semaphore>

#include "base/text_ends.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "redact/redact.h"

namespace inquest {
namespace {

void saveLogsOf(Site& site, const StoredPod& stored) {
  // The other threads stay free for the next pod.
  static std::counting_semaphore<> followers(8);
  SavedLogs saved(site, stored.run, /*isHurried=*/!site.settings.store.s3.url.empty());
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

using KeptLog = std::optional<LogKeeper::Kept>;

/// What the API served. `stem` is its key without the ending.
KeptLog servedLogIn(BlobStore& blobs, const std::string& stem) {
  for (const bool isWhole : {true, false}) {
    if (auto text = blobs.get(stem + (isWhole ? ".whole" : ".part"))) return LogKeeper::Kept{std::move(*text), isWhole};
  }
  return std::nullopt;
}

void putServedLog(BlobStore& blobs, const std::string& stem, const LogKeeper::Kept& log) {
  blobs.put(stem + (log.isWhole ? ".whole" : ".part"), log.text);
  if (log.isWhole) blobs.remove(stem + ".part");
}

KeptLog withSpooled(KeptLog stored, KeptLog spooled, size_t share) {
  if (!stored || !spooled || stored->isWhole) return stored ? stored : spooled;
  const size_t limit = std::max(share, spooled->text.size());
  return LogKeeper::Kept{endsOf(joinedLogs(std::move(stored->text), spooled->text), limit), spooled->isWhole};
}

/// So that a log which grows while it is being sent is not removed.
std::mutex& spoolTurn() {
  static std::mutex turn;
  return turn;
}

}  // namespace

void SavedLogs::checkAllWasFound() const {
  if (avoidsStore_) throw StoreError("saved logs could not be read");
}

std::optional<LogKeeper::Kept> SavedLogs::find(const LogName& name) const {
  const std::string stem = files_.log(name.key());
  KeptLog served;
  try {
    FolderBlobs spool = site_.spool();
    served = servedLogIn(spool, stem);
    if (avoidsStore_) return served;
    served = withSpooled(servedLogIn(*site_.stores.blobs, stem), served, LogLimits().bytes);
    if (auto copy = site_.stores.blobs->get(stem + ".node"))
      return Kept{joinedLogs(std::move(*copy), served ? served->text : ""), served && served->isWhole};
  } catch (const StoreError&) {
    avoidsStore_ = true;
  }
  return served;
}

void SavedLogs::keep(const LogName& name, const Kept& log) {
  const std::string stem = files_.log(name.key());
  const Kept redacted{redactSecrets(log.text), log.isWhole};
  try {
    if (!avoidsStore_) {
      putServedLog(*site_.stores.blobs, stem, redacted);
      return;
    }
  } catch (const StoreError&) {
    // Nobody could send it again, so it waits here.
    avoidsStore_ = true;
  }
  try {
    const std::scoped_lock turn(spoolTurn());
    FolderBlobs spool = site_.spool();
    putServedLog(spool, stem, redacted);
  } catch (const StoreError& error) {
    say(std::string("a log was not saved: ") + error.what());
  }
}

void SavedLogs::keepAgentsCopy(const LogName& name, std::string_view text) const {
  site_.stores.blobs->put(files_.log(name.key() + ".node"), redactSecrets(text));
}

void sendSpooledLogs(Site& site) {
  constexpr std::string_view kRunsStart = "runs/run-";
  FolderBlobs spool = site.spool();
  for (const StoredFile& file : spool.list("runs/")) {
    const std::string run =
        urlDecoded(file.name.substr(kRunsStart.size(), file.name.find("/logs/") - kRunsStart.size()));
    const std::string stem = file.name.substr(0, file.name.rfind('.'));
    const KeptLog spooled = servedLogIn(spool, stem);
    // It is still being written.
    if (!spooled) continue;
    if (site.store.run(run)) {
      const KeptLog joined = withSpooled(servedLogIn(*site.stores.blobs, stem), spooled, logShareOf(site, run));
      putServedLog(*site.stores.blobs, stem, joined.value_or(*spooled));
      // Another replica may have judged it without this.
      if (currentTime() - file.modified > std::chrono::seconds(5))
        site.store.stir(run, currentTime() + Site::kLull, /*isTrouble=*/false);
    }
    const std::scoped_lock turn(spoolTurn());
    if (spool.get(file.name) == spooled->text) spool.remove(file.name);
    if (spool.list(file.name.substr(0, file.name.rfind('/') + 1)).empty())
      spool.removeAll(file.name.substr(0, file.name.find("/logs/")));
  }
}

size_t logShareOf(Site& site, const std::string& run) {
  // Each may be there from the API and from an agent, and the bundles need room too.
  const auto pods =
      static_cast<uint64_t>(std::max<int64_t>(site.store.countPodsOf(run, currentTime() - std::chrono::hours(1)), 1));
  return std::clamp<size_t>(site.runQuota() / 3 / pods, size_t{16} << 10U, LogLimits().bytes);
}

void saveLogsUntil(Site& site, const std::stop_token& stop) {
  // It stays taken until it is saved, so after a failure it is tried again here.
  std::optional<StoredPod> stored;
  for (uint64_t heard = 0; !stop.stop_requested();) {
    bool hasSaved = false;
    const bool worked = site.attempt("saving of logs", [&] {
      if (!stored) site.store.transact([&] { stored = site.store.takeWantedLogs(currentTime()); });
      if (!stored) return;
      saveLogsOf(site, *stored);
      if (!stop.stop_requested()) site.store.markLogsSaved(stored->uid);
      stored.reset();
      hasSaved = true;
    });
    if (!hasSaved) site.logsWanted.wait(heard, std::chrono::seconds(worked ? 10 : 1), stop);
  }
}

}  // namespace inquest
