#include "server/duties.h"

#include "os/stop_signal.h"
#include "server/cluster_watcher.h"
#include "server/fleet/idle_runs.h"
#include "server/remedies/faults.h"
#include "server/remedies/polyaxon_queue.h"
#include "server/saved_logs.h"
#include "server/slurm_recorder.h"
#include "server/storage/retention.h"
#include "server/storage/series_export.h"

namespace inquest {
namespace {

constexpr size_t kLogSavingThreads = 24;

void followCluster(Site& site, const std::stop_token& stop) {
  std::optional<ClusterWatcher> watcher;
  std::string versions;
  const auto keepWatching = [&] {
    if (const auto loaded = site.cluster->discovery.load(); !loaded) throw StoreError(loaded.error().message);
    const std::string served = watchedVersionsOf(*site.cluster);
    if (std::exchange(versions, served) != served || !watcher) watcher.emplace(site);
  };
  while (pauseFor(std::chrono::seconds(site.attempt("Kubernetes", keepWatching) ? 60 : 2), stop)) {
  }
}

}  // namespace

std::jthread repeat(Site& site, std::string part, Duration pause, std::function<void(const std::stop_token&)> work) {
  return std::jthread([&site, pause, part = std::move(part), work = std::move(work)](const std::stop_token& stop) {
    do {
      site.attempt(part, [&] { work(stop); });
    } while (pauseFor(pause, stop));
  });
}

Duties::Duties(Site& site, RunJudge& judge) : site_(site), announcer_(site), remediator_(site, announcer_) {
  const Duration interval = site.settings.serve.interval;
  const auto everyInterval = [&](std::string part, void (*work)(Site&)) {
    threads_.push_back(repeat(site, std::move(part), interval, [&site, work](const std::stop_token&) { work(site); }));
  };
  site.attempt("saving of logs", [&] { site.store.wantTakenLogsAgain(); });
  threads_.reserve(kJudgingThreads + kLogSavingThreads);
  for (size_t count = 0; count < kJudgingThreads; ++count)
    threads_.emplace_back([&judge](const std::stop_token& own) { judge.workUntil(own); });
  everyInterval("retention", applyRetention);
  everyInterval("measuring of idle GPUs", measureIdleRuns);
  if (!site.settings.store.seriesWriteUrl.empty()) everyInterval("remote write", exportSeries);
  if (!site.settings.store.s3.url.empty())
    threads_.push_back(repeat(site, "moving of recordings", interval, [&site, interval](const std::stop_token& own) {
      site.stores.parts->settle(10 * interval, own);
    }));
  if (site.followsSlurm) everyInterval("Slurm's accounting", recordSlurmJobs);
  if (site.cluster || site.followsSlurm) startActing();
  if (!site.cluster) return;
  threads_.emplace_back([&site](const std::stop_token& own) { followCluster(site, own); });
  for (size_t count = 0; count < kLogSavingThreads; ++count)
    threads_.emplace_back([&site](const std::stop_token& own) { saveLogsUntil(site, own); });
}

void Duties::startActing() {
  for (const bool ofCapacity : {true, false})
    threads_.emplace_back([this, ofCapacity](const std::stop_token& own) { remediator_.workUntil(ofCapacity, own); });
  threads_.emplace_back([this](const std::stop_token& own) { announcer_.workUntil(own); });
  threads_.emplace_back([this](const std::stop_token& own) {
    CapacityKeeper keeper(site_);
    while (pauseFor(std::chrono::seconds(1), own)) site_.attempt("keeping of holds", [&] { keeper.tend(); });
  });
  if (site_.cluster && !site_.settings.polyaxon.url.empty())
    threads_.push_back(repeat(site_, "Polyaxon", std::chrono::seconds(1),
                              [this](const std::stop_token&) { attachQueuedToPolyaxon(site_); }));
}

Duties::~Duties() {
  site_.isStopping = true;
  for (std::jthread& thread : threads_) thread.request_stop();
  if (site_.cluster) site_.cluster->client->cancel();
}

}  // namespace inquest
