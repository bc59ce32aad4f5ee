#pragma once

#include "investigate/kubernetes/run_logs.h"
#include "server/site.h"

namespace inquest {

/// One run's logs on the server's disk, with their secrets redacted.
class SavedLogs final : public LogKeeper {
 public:
  SavedLogs(const Site& site, const std::string& run) : folder_(site.folderOf(run)) {}

  /// An agent's copy comes first, since it has what was rotated away, and then whatever the API served after it.
  std::optional<Kept> find(const LogName& name) const override;
  void keep(const LogName& name, const Kept& log) override;
  Result<void> keepAgentsCopy(const LogName& name, std::string_view text) const;

 private:
  Result<void> write(const std::string& name, std::string_view text) const;

  RunFolder folder_;
};

/// What one log of the run may take of its quota.
size_t logShareOf(Site& site, const std::string& run);

/// Saves the logs of pods in trouble, ahead of any diagnosis, since a deleted pod's go within seconds. For many
/// threads.
void saveLogsUntil(Site& site, const std::stop_token& stop);

}  // namespace inquest
