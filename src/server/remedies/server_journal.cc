#include "server/remedies/server_journal.h"

#include "os/machine.h"

namespace inquest {

Result<void> ServerJournal::note(const JournalEntry& entry, const Plan& plan) {
  // Calls are being cut short, so a step's failure now says nothing, and it stays "started".
  if (site_.isStopping && entry.result != StepResult::kDone) return failure("the server is stopping");
  try {
    site_.store.transact(
        [&] {
          site_.incidents.note(entry);
          site_.incidents.change(entry.incident, [&](Incident& incident) { incident.plan = plan; });
        },
        /*isDurable=*/true);
    return {};
  } catch (const StoreError& error) {
    return failure(error.what());
  }
}

std::vector<JournalEntry> ServerJournal::since(Instant time) {
  constexpr size_t kMostEntries = 100'000;
  std::vector<JournalEntry> entries;
  for (NumberedEntry& numbered : site_.incidents.journal({}, time, INT64_MAX, kMostEntries))
    entries.push_back(std::move(numbered.entry));
  std::ranges::reverse(entries);
  return entries;
}

std::string pausedBy(Site& site) { return site.store.cursor(kPausedCursor); }

void setPaused(Site& site, bool isPaused, const std::string& actor) {
  site.store.transact(
      [&] {
        if (pausedBy(site).empty() != isPaused) return;
        site.store.setCursor(kPausedCursor, isPaused ? actor : "");
        site.incidents.note({.time = currentTime(), .action = isPaused ? "pause" : "unpause", .actor = actor});
      },
      /*isDurable=*/true);
}

}  // namespace inquest
