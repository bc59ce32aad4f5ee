#include "server/replica.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "server/saved_logs.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

bool isFollowed(Scheduler scheduler, const Settings& settings) {
  if (!settings.serve.schedulers.empty()) return std::ranges::count(settings.serve.schedulers, scheduler) > 0;
  if (scheduler == Scheduler::kKubernetes) return isClusterConfigured(settings.kubernetes);
  const SlurmClient slurm(settings, std::chrono::seconds(5));
  return slurm.isInstalled() && slurm.run({"scontrol", "ping"});
}

void checkTokenFiles(const ServeSettings& settings) {
  for (const AccessToken& token : settings.tokens) {
    const auto read = token.file.empty() ? token.token : readRegularFile(token.file);
    if (!read) throw StoreError("serve.tokens: " + read.error().message);
    if (trim(*read).size() < AccessToken::kShortest)
      throw StoreError(fmt::format("serve.tokens: the token in {} needs at least 16 characters", token.file));
  }
}

}  // namespace

Replica::Replica(LoadedSettings loaded, bool isDemo) : loaded_(std::move(loaded)) {
  const Settings& settings = loaded_.settings;
  folderLock_ = claimServerFolder(settings);
  checkTokenFiles(settings.serve);
  followsKubernetes_ = !isDemo && isFollowed(Scheduler::kKubernetes, settings);
  followsSlurm_ = !isDemo && isFollowed(Scheduler::kSlurm, settings);
  site_ = makeSite({});
  site_->isDemo = isDemo;
  checkStores(site_->stores, settings);
  // Also among replicas, so that bad rules stop the start and not the first term.
  judge_ = orThrow(RunJudge::make(*site_));
  if (site_->stores.database->isShared()) {
    judge_.reset();
    site_->refresh = [this](const std::string& run) { askLeaderToJudge(*site_, run); };
    return;
  }
  leader_ = site_;
  site_->refresh = [this](const std::string& run) { judge_->refresh(run); };
  site_->attempt("this machine's runs", [&] { finder_.look(*site_); });
}

Replica::~Replica() { stop(); }

std::shared_ptr<Site> Replica::makeSite(std::optional<int64_t> term) const {
  // It does not call yet: a cluster that is down now may be up soon, and the records can be read meanwhile.
  auto cluster = followsKubernetes_
                     ? std::make_unique<Cluster>(orThrow(ApiClient::connect(loaded_.settings.kubernetes)))
                     : nullptr;
  auto site = std::make_shared<Site>(loaded_, std::move(cluster), term);
  site->followsSlurm = followsSlurm_;
  return site;
}

void Replica::open(const std::string& openingToken) {
  access_ = std::make_unique<Access>(*site_, openingToken);
  routes_ = std::make_unique<Routes>(*site_, *access_, [this] { return leader(); });
}

std::shared_ptr<Site> Replica::leader() {
  const std::scoped_lock lock(mutex_);
  return leader_;
}

void Replica::setLeader(std::shared_ptr<Site> site) {
  const std::scoped_lock lock(mutex_);
  leader_.swap(site);
}

void Replica::lead(Lease& lease, int64_t term, const std::stop_token& stop) {
  const Duration length = loaded_.settings.store.lease;
  // All that a term remembers ends with it, since another leader may have changed anything.
  const std::shared_ptr<Site> site = makeSite(term);
  const std::unique_ptr<RunJudge> judge = orThrow(RunJudge::make(*site));
  site->refresh = [&](const std::string& run) { judge->refresh(run); };
  const Duties duties(*site, *judge);
  setLeader(site);
  say(fmt::format("this replica leads, in term {}", term));
  auto renewed = std::chrono::steady_clock::now();
  for (bool isHeld = true; isHeld && std::chrono::steady_clock::now() - renewed < length;) {
    if (site_->attempt("election", [&] { isHeld = lease.renew(term); })) renewed = std::chrono::steady_clock::now();
    isHeld = isHeld && pauseFor(length / 5, stop);
  }
  setLeader(nullptr);
  if (!stop.stop_requested()) say("this replica has lost the lead");
}

void Replica::start() {
  const Settings& settings = loaded_.settings;
  if (!settings.store.s3.url.empty()) {
    threads_.push_back(
        repeat(*site_, "object store", settings.serve.interval, [this, &settings](const std::stop_token&) {
          site_->stores.parts->trimCache(static_cast<uint64_t>(settings.store.cacheMegabytes) << 20U,
                                         currentTime() - std::chrono::minutes(5));
          site_->stores.blobs->list("health/");
        }));
  }
  if (followsKubernetes_)
    threads_.push_back(repeat(*site_, "sending of saved logs", std::chrono::milliseconds(500),
                              [this](const std::stop_token&) { sendSpooledLogs(*site_); }));
  if (judge_) {
    duties_ = std::make_unique<Duties>(*site_, *judge_);
    threads_.push_back(repeat(*site_, "this machine's runs", std::chrono::seconds(1),
                              [this](const std::stop_token&) { finder_.look(*site_); }));
    return;
  }
  const auto lease = std::make_shared<Lease>(settings.store, hostName());
  threads_.push_back(repeat(*site_, "election", settings.store.lease / 10, [this, lease](const std::stop_token& stop) {
    const auto term = lease->take();
    if (!term) return;
    const bool hasLed = site_->attempt("leading", [&] { lead(*lease, *term, stop); });
    lease->giveUp(*term);
    // Another may be able to.
    if (!hasLed) pauseFor(loaded_.settings.store.lease, stop);
  }));
}

void Replica::stop() {
  site_->isStopping = true;
  for (std::jthread& thread : threads_) thread.request_stop();
  duties_.reset();
  threads_.clear();
  if (site_->cluster) site_->cluster->client->cancel();
}

}  // namespace inquest
