#pragma once

#include "investigate/kubernetes/run_logs.h"
#include "server/site.h"

namespace inquest {

/// One run's logs in the server's store, with their secrets redacted.
class SavedLogs final : public LogKeeper {
 public:
  SavedLogs(const Site& site, const std::string& run) : site_(site), files_(site.filesOf(run)) {}

  /// An agent's copy comes first, since it has what was rotated away, and then whatever the API served after it.
  std::optional<Kept> find(const LogName& name) const override;
  void keep(const LogName& name, const Kept& log) override;
  void keepAgentsCopy(const LogName& name, std::string_view text) const;
  /// Throws if `find` could not ask the store, since a verdict must not rest on that.
  void checkAllWasFound() const;

 private:
  std::optional<std::string> read(const std::string& name) const;

  const Site& site_;
  RunFiles files_;
  mutable std::atomic<bool> hasMissed_ = false;
};

/// What one log of the run may take of its quota.
size_t logShareOf(Site& site, const std::string& run);

/// Saves the logs of pods in trouble, ahead of any diagnosis, since a deleted pod's go within seconds. For many
/// threads.
void saveLogsUntil(Site& site, const std::stop_token& stop);

/// Those that waited on this machine for the object store.
void sendSpooledLogs(Site& site);

}  // namespace inquest
