#include "server/fleet/idle_runs.h"

#include "investigate/past/attempt_of_run.h"
#include "os/machine.h"
#include "readers/document.h"
#include "server/recorded_parts.h"

namespace inquest {
namespace {

constexpr const char* kIdleCursor = "idle runs";
/// Of `serve.interval`: a GPU is idle if it has done nothing for so many, and is looked at every so many.
constexpr int kIdleIntervals = 15;
constexpr int kIntervalsBetweenLooks = 5;

}  // namespace

void measureIdleRuns(Site& site) {
  constexpr size_t kMostRuns = 20'000;
  const Instant now = currentTime();
  const Duration interval = site.settings.serve.interval;
  if (instantAt(parseJson(site.store.cursor(kIdleCursor)), "time") > now - kIntervalsBetweenLooks * interval) return;
  const Instant from = now - kIdleIntervals * interval;
  JsonArray measured;
  for (RunQuery query{.state = "running"}; measured.size() < kMostRuns && !site.isStopping;) {
    const std::vector<RunRecord> runs = site.store.runs(query, 100);
    if (runs.empty()) break;
    query.belowNumber = runs.back().number;
    for (const RunRecord& run : runs) {
      Recording recording = recordingOf(site, run);
      // One that has only just started is still loading.
      std::erase_if(recording.parts, [&](const Part& part) { return !part.isLive || part.start > from; });
      const auto shares = idleSharesIn(recording, from, now);
      if (shares.empty()) continue;
      measured.emplace_back(
          JsonObject{{"run", run.id},
                     {"label", run.label.empty() ? run.name : run.label},
                     {"team", run.space.empty() ? run.user : run.space},
                     {"idle", std::ranges::count_if(shares, [](const auto& entry) { return entry.second >= 1; })},
                     {"measured", shares.size()}});
    }
  }
  if (!site.isStopping)
    site.store.setCursor(
        kIdleCursor, packJson(JsonObject{
                         {"schema", "inquest.idle/v1"}, {"time", formatRfc3339(now)}, {"runs", std::move(measured)}}));
}

std::vector<IdleRun> idleRunsOf(Site& site) {
  const Json stored = parseJson(site.store.cursor(kIdleCursor));
  std::vector<IdleRun> runs;
  if (instantAt(stored, "time") < currentTime() - kIdleIntervals * site.settings.serve.interval) return runs;
  for (const Json& run : itemsAt(stored, "runs"))
    runs.push_back({textAt(run, "run"), textAt(run, "label"), textAt(run, "team"), integerAt(run, "idle").value_or(0),
                    integerAt(run, "measured").value_or(0)});
  return runs;
}

}  // namespace inquest
