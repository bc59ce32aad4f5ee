#pragma once

#include <atomic>
#include <condition_variable>
#include <map>

#include "kubernetes/discovery.h"
#include "os/settings_file.h"
#include "server/storage/stores.h"
#include "store/attempt_store.h"
#include "store/files/run_files.h"
#include "store/incident_store.h"
#include "store/record_store.h"

namespace inquest {

class Prover;

/// Wakes the threads that wait for one kind of work.
class Bell {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    ++rings_;
    rung_.notify_all();
  }
  /// `heard` is the caller's own count, so that no ring between two waits is missed.
  void wait(uint64_t& heard, Duration patience, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, stop, patience, [&] { return rings_ != heard; });
    heard = rings_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  uint64_t rings_ = 0;
};

/// What the server's threads for one cluster share. Among replicas, the leader has a second one for its term.
class Site {
 public:
  /// Late evidence gathers for this long before a run is judged.
  static constexpr std::chrono::seconds kLull{1};
  /// Agents' reports wait this long for a run that needs them.
  static constexpr std::chrono::days kReportsKept{2};

  Site(const LoadedSettings& loaded, std::unique_ptr<Cluster> connected, std::optional<int64_t> term = {});

  /// With its files, and the parts that were sent for it.
  void removeRun(const std::string& id);

  /// Throws if its term as the leader is over. Changing a record does so too, so this is for effects outside them.
  void checkLead() {
    if (stores.database->isShared()) store.transact([] {});
  }

  /// Made at the first call and shared by all threads, since its rules and tables take megabytes.
  const Prover& prover();

  RunFiles filesOf(const std::string& run) const { return {*stores.blobs, run}; }
  /// Logs that the store has yet to take.
  FolderBlobs spool() const { return FolderBlobs(serverFolder(settings.stateDir) + "/unsent"); }
  uint64_t runQuota() const { return static_cast<uint64_t>(settings.serve.runMegabytes) << 20U; }
  /// When a run that shows no trouble is looked at again.
  Instant nextGlance(Instant now) const { return now + std::min(settings.stallAfter, settings.waitAfter) / 2; }
  /// Has the runs judged again that something on the node at that time could bear on.
  void stirNode(const std::string& node, Instant time, bool isFault);

  /// Says when one of its parts starts or stops failing. An empty problem means that it works.
  void noteState(const std::string& part, const std::string& problem);
  /// By part.
  std::map<std::string, bool> states() const;
  /// Runs the work, and turns whatever it throws into the part's state. False if it threw.
  bool attempt(const std::string& part, const std::function<void()>& work);

  const Settings& settings;
  const std::string& settingsFile;
  /// Null where it follows only Slurm.
  std::unique_ptr<Cluster> cluster;
  /// It shows made-up runs, to anyone.
  bool isDemo = false;
  bool followsSlurm = false;
  /// The names of the server's further clusters.
  std::vector<std::string> clusters;
  Stores stores;
  RecordStore store{*stores.database};
  IncidentStore incidents{*stores.database};
  AttemptStore attempts{*stores.database};
  /// Has a run judged now, in whole.
  std::function<void(const std::string& run)> refresh = [](const std::string&) {};
  Bell logsWanted;
  std::atomic<uint64_t> judgements = 0;
  /// Calls to the cluster are being cut short, so nothing that rests on them may be saved.
  std::atomic<bool> isStopping = false;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> problems_;
  std::shared_ptr<const Prover> prover_;
};

}  // namespace inquest
