#include "server/storage/retention.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "server/node_reports.h"

namespace inquest {
namespace {

/// Gives the size of those that stay.
uint64_t pruneReports(const Site& site, std::vector<StoredFile>& reports, Instant before) {
  std::erase_if(reports, [&](const StoredFile& file) {
    if (file.modified < before) site.stores.blobs->remove(file.name);
    return file.modified < before;
  });
  return sizeOfAll(reports);
}

/// PostgreSQL's files do not shrink, so counting them would have runs removed for ever.
uint64_t bytesOfOwnRecords(const Site& site) {
  return site.stores.database->isShared() ? 0 : site.stores.database->bytes();
}

}  // namespace

void applyRetention(Site& site) {
  constexpr size_t kRunsAtOnce = 100;
  const ServeSettings& policy = site.settings.serve;
  const Instant now = currentTime();
  const uint64_t limit = static_cast<uint64_t>(policy.storeMegabytes) << 20U;
  Duration keepReports = Site::kReportsKept;
  site.checkLead();
  std::vector<StoredFile> files = site.stores.blobs->list(kReportsFolder);
  uint64_t reports = pruneReports(site, files, now - keepReports);
  // The nodes' reports must not crowd out the runs.
  while (reports > limit / 4 && keepReports > std::chrono::minutes(15))
    reports = pruneReports(site, files, now - (keepReports /= 2));
  // Nor must the cluster's objects. On a full disk this fails, and removing runs is what makes room.
  site.attempt("pruning of objects", [&] {
    site.store.pruneObjects(now, policy.keep, keepReports);
    site.incidents.prune(now - policy.keep);
    site.attempts.prune(now - policy.keepAttempts);
    if (bytesOfOwnRecords(site) > limit / 2)
      site.store.pruneObjects(now, std::min<Duration>(policy.keep, std::chrono::days(1)), std::chrono::hours(1));
  });
  size_t removedForSize = 0;
  uint64_t ofRuns = site.store.bytesOfRuns();
  for (bool mayBeMore = true; mayBeMore;) {
    const std::vector<RunRecord> runs = site.store.endedRuns(kRunsAtOnce);
    mayBeMore = runs.size() == kRunsAtOnce;
    for (const RunRecord& run : runs) {
      const bool isOld = run.ended < now - policy.keep;
      if (site.isStopping || (!isOld && bytesOfOwnRecords(site) + ofRuns + reports <= limit)) {
        mayBeMore = false;
        break;
      }
      site.removeRun(run.id);
      ofRuns -= std::min(ofRuns, run.bytes);
      removedForSize += isOld ? 0 : 1;
    }
  }
  if (removedForSize > 0)
    say(fmt::format("the store is over serve.store_megabytes, so the oldest {} removed",
                    counted(removedForSize, "run") + (removedForSize == 1 ? " was" : " were")));
}

}  // namespace inquest
