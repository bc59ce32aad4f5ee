#pragma once

#include "investigate/kubernetes/run_logs.h"
#include "server/site.h"

namespace inquest {

/// One run's logs in the server's store, with their secrets redacted.
class SavedLogs final : public LogKeeper {
 public:
  /// With `isHurried` it uses only this machine's spool, and waits for no object store.
  SavedLogs(const Site& site, const std::string& run, bool isHurried = false)
      : site_(site), files_(site.filesOf(run)), avoidsStore_(isHurried) {}

  /// An agent's copy comes first, since it has what was rotated away, and then whatever the API served after it.
  std::optional<Kept> find(const LogName& name) const override;
  void keep(const LogName& name, const Kept& log) override;
  void keepAgentsCopy(const LogName& name, std::string_view text) const;
  /// Throws if `find` could not ask the store, since a verdict must not rest on that.
  void checkAllWasFound() const;

 private:
  const Site& site_;
  RunFiles files_;
  /// Also after it has failed, since what is kept then could not be joined to what it has.
  mutable std::atomic<bool> avoidsStore_;
};

/// What one log of the run may take of its quota.
size_t logShareOf(Site& site, const std::string& run);

/// Saves the logs of pods in trouble, ahead of any diagnosis, since a deleted pod's go within seconds. For many
/// threads.
void saveLogsUntil(Site& site, const std::stop_token& stop);

/// Those that waited on this machine for the object store.
void sendSpooledLogs(Site& site);

}  // namespace inquest
