#include "server/retention.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"

namespace inquest {
namespace {

/// Gives the size of those that stay.
uint64_t pruneReports(const Site& site, Instant before) {
  uint64_t bytes = 0;
  std::error_code error;
  for (const std::string& name : namesIn(site.reportsFolder())) {
    const std::string path = fmt::format("{}/{}", site.reportsFolder(), name);
    if (modificationTime(path) < before) unlink(path.c_str());
    const uint64_t size = std::filesystem::file_size(path, error);
    bytes += error ? 0 : size;
  }
  return bytes;
}

}  // namespace

void applyRetention(Site& site) {
  constexpr size_t kRunsAtOnce = 100;
  const ServeSettings& policy = site.settings.serve;
  const Instant now = currentTime();
  const uint64_t limit = static_cast<uint64_t>(policy.storeMegabytes) << 20U;
  Duration keepReports = Site::kReportsKept;
  uint64_t reports = pruneReports(site, now - keepReports);
  // The nodes' reports must not crowd out the runs.
  while (reports > limit / 4 && keepReports > std::chrono::minutes(15))
    reports = pruneReports(site, now - (keepReports /= 2));
  // Nor must the cluster's objects. On a full disk this fails, and removing runs is what makes room.
  site.attempt("pruning of objects", [&] {
    site.store.pruneObjects(now, policy.keep, keepReports);
    site.incidents.prune(now - policy.keep);
    if (site.store.ownBytes() > limit / 2)
      site.store.pruneObjects(now, std::min<Duration>(policy.keep, std::chrono::days(1)), std::chrono::hours(1));
  });
  size_t removedForSize = 0;
  for (bool mayBeMore = true; mayBeMore;) {
    const std::vector<RunRecord> runs = site.store.endedRuns(kRunsAtOnce);
    mayBeMore = runs.size() == kRunsAtOnce;
    for (const RunRecord& run : runs) {
      const bool isOld = run.ended < now - policy.keep;
      if (!isOld && site.store.bytes() + reports <= limit) {
        mayBeMore = false;
        break;
      }
      site.removeRun(run.id);
      removedForSize += isOld ? 0 : 1;
    }
  }
  if (removedForSize > 0)
    say(fmt::format("the store is over serve.store_megabytes, so the oldest {} removed",
                    counted(removedForSize, "run") + (removedForSize == 1 ? " was" : " were")));
}

}  // namespace inquest
