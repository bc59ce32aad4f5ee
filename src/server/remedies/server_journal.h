#pragma once

#include "execute/plan_runner.h"
#include "server/site.h"

namespace inquest {

constexpr std::string_view kServerActor = "serve";
constexpr const char* kPausedCursor = "paused by";

/// Writes each entry together with its incident's plan, so that after a crash the two agree.
class ServerJournal final : public Journal {
 public:
  explicit ServerJournal(Site& site) : site_(site) {}

  Result<void> note(const JournalEntry& entry, const Plan& plan) override;
  std::vector<JournalEntry> since(Instant time) override;

  /// The server, acting for no incident.
  Acting acting() {
    return {site_.settings, site_.cluster.get(), *this, std::string(kServerActor), {}, {}, site_.settingsFile};
  }

 private:
  Site& site_;
};

/// Who has paused all acting; empty if nobody has.
std::string pausedBy(Site& site);
void setPaused(Site& site, bool isPaused, const std::string& actor);

}  // namespace inquest
