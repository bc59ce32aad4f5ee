#include "server/server.h"

#include <sys/random.h>

#include <filesystem>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "kubernetes/follower.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "server/cluster_watcher.h"
#include "server/dashboard/sample_incidents.h"
#include "server/dashboard/sample_runs.h"
#include "server/dashboard/waiting_sample.h"
#include "server/recorded_parts.h"
#include "server/remedies/faults.h"
#include "server/remedies/polyaxon_queue.h"
#include "server/remedies/remediator.h"
#include "server/retention.h"
#include "server/routes.h"
#include "server/saved_logs.h"
#include "server/slurm_recorder.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

constexpr size_t kLogSavingThreads = 24;

Result<std::string> randomToken() {
  std::string bytes(32, '\0');
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    return failure("cannot make a token: " + lastSystemError());
  return sha256Of(bytes).substr(0, 32);
}

struct Followed {
  bool kubernetes = false;
  bool slurm = false;
};

Followed whatToFollow(const Settings& settings) {
  const std::vector<Scheduler>& named = settings.serve.schedulers;
  if (!named.empty())
    return {std::ranges::count(named, Scheduler::kKubernetes) > 0, std::ranges::count(named, Scheduler::kSlurm) > 0};
  const SlurmClient slurm(settings.path, std::chrono::seconds(5));
  return {isClusterConfigured(settings.kubernetes), slurm.isInstalled() && slurm.run({"scontrol", "ping"})};
}

/// A cluster that is down now may be up soon, and the records can be read meanwhile.
Result<std::unique_ptr<Cluster>> connectLazily(const KubernetesSettings& settings) {
  return ApiClient::connect(settings).map(
      [](std::unique_ptr<ApiClient> client) { return std::make_unique<Cluster>(std::move(client)); });
}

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

std::jthread repeat(Site& site, std::string part, void (*work)(Site&)) {
  return std::jthread([&site, part = std::move(part), work](const std::stop_token& stop) {
    do {
      site.attempt(part, [&] { work(site); });
    } while (pauseFor(site.settings.serve.interval, stop));
  });
}

Result<void> serveUntil(const Descriptor& stop, Site& site, Followed followed) {
  const ServeSettings& settings = site.settings.serve;
  // In a pod, anyone who can read its log would have the token.
  const bool hasOtherAccess = !settings.tokens.empty() || !settings.proxyAddresses.empty() ||
                              (site.cluster && site.cluster->api.access().isInCluster);
  const auto token = hasOtherAccess || site.isDemo ? "" : randomToken();
  const auto judge = RunJudge::make(site);
  if (!judge || !token) return tl::unexpected(judge ? token.error() : judge.error());
  Access access(site, *token);
  Routes routes(site, access, **judge);
  const auto listenOn = [&](const std::string& address) {
    return HttpServer::start(
        {address, kMostServerConnections, kLargestRequestBody, settings.tlsCertificate, settings.tlsKey},
        [&](const HttpCall& call) { return routes.answer(call); });
  };
  LocalRunFinder finder;
  const auto findLocalRuns = [&] { site.attempt("this machine's runs", [&] { finder.look(site); }); };
  findLocalRuns();
  for (const RunRecord& run : site.isDemo ? site.store.runs({}, 100) : std::vector<RunRecord>())
    (*judge)->refresh(run.id);
  if (const Request request{.settings = site.settings, .wantsBundle = true}; site.isDemo)
    addWaitingSample(site, *Investigator::make(request).value());
  if (site.isDemo) addSampleIncidents(site);
  auto server = listenOn(settings.listen);
  // On a login node another user may have the usual port.
  if (!server && settings.listen == ServeSettings().listen && !hasOtherAccess) server = listenOn("127.0.0.1:0");
  if (!server) return tl::unexpected(server.error());
  say(fmt::format("serving at {}/{}", (*server)->url(), formatQuery({{"token", *token}})));
  const auto url = parseUrl((*server)->url());
  if (url && url->isLoopback())
    say(fmt::format("from another machine, first run: ssh -L {0}:{1}:{0} {2}@{3}", url->port, url->host, loginName(),
                    hostName()));
  if (url && url->scheme == "http" && !url->isLoopback())
    say("tokens and logs cross the network in the clear; set serve.tls_certificate and serve.tls_key");
  if (site.isDemo) {
    say("these runs are samples, and anyone who can reach the address may see them");
  } else if (!followed.kubernetes && !followed.slurm) {
    say("neither Kubernetes nor Slurm is in reach, so it shows only what `inquest run` records");
  }

  site.refresh = [&](const std::string& run) { (*judge)->refresh(run); };
  Announcer announcer(site);
  Remediator remediator(site, announcer);
  std::vector<std::jthread> threads;
  threads.reserve(kJudgingThreads + kLogSavingThreads);
  for (size_t count = 0; count < kJudgingThreads; ++count)
    threads.emplace_back([&](const std::stop_token& own) { (*judge)->workUntil(own); });
  threads.emplace_back([&](const std::stop_token& own) {
    while (pauseFor(std::chrono::seconds(1), own)) findLocalRuns();
  });
  threads.push_back(repeat(site, "retention", applyRetention));
  if (followed.kubernetes || followed.slurm) {
    for (const bool ofCapacity : {true, false})
      threads.emplace_back([&, ofCapacity](const std::stop_token& own) { remediator.workUntil(ofCapacity, own); });
    threads.emplace_back([&](const std::stop_token& own) { announcer.workUntil(own); });
    threads.emplace_back([&](const std::stop_token& own) {
      CapacityKeeper keeper(site);
      while (pauseFor(std::chrono::seconds(1), own)) site.attempt("keeping of holds", [&] { keeper.tend(); });
    });
  }
  if (site.cluster && !site.settings.polyaxon.url.empty()) {
    threads.emplace_back([&](const std::stop_token& own) {
      while (pauseFor(std::chrono::seconds(1), own)) site.attempt("Polyaxon", [&] { attachQueuedToPolyaxon(site); });
    });
  }
  if (followed.slurm) threads.push_back(repeat(site, "Slurm's accounting", recordSlurmJobs));
  if (site.cluster) {
    threads.emplace_back([&](const std::stop_token& own) { followCluster(site, own); });
    for (size_t count = 0; count < kLogSavingThreads; ++count)
      threads.emplace_back([&](const std::stop_token& own) { saveLogsUntil(site, own); });
  }
  while (!waitForStop(stop, std::chrono::hours(1))) {
  }
  site.isStopping = true;
  for (std::jthread& thread : threads) thread.request_stop();
  if (site.cluster) site.cluster->client->cancel();
  return {};
}

Result<void> serveState(const LoadedSettings& loaded, bool isDemo) {
  const Settings& settings = loaded.settings;
  const std::string folder = serverFolder(settings.stateDir);
  const auto lock =
      makeOwnFolder(folder).and_then([&] { return lockFile(folder + "/server.lock", std::chrono::seconds(5)); });
  if (!lock) return tl::unexpected(lock.error());
  for (const AccessToken& token : settings.serve.tokens) {
    const auto read = token.file.empty() ? token.token : readRegularFile(token.file);
    if (!read) return failure("serve.tokens: " + read.error().message);
    if (trim(*read).size() < AccessToken::kShortest)
      return failure(fmt::format("serve.tokens: the token in {} needs at least 16 characters", token.file));
  }
  const auto stop = catchStopSignals();
  if (!stop) return tl::unexpected(stop.error());
  const Followed followed = isDemo ? Followed() : whatToFollow(settings);
  auto cluster = followed.kubernetes ? connectLazily(settings.kubernetes) : nullptr;
  if (!cluster) return tl::unexpected(cluster.error());
  try {
    Site site(loaded, std::move(*cluster));
    site.isDemo = isDemo;
    return serveUntil(*stop, site, followed);
  } catch (const StoreError& error) {
    return failure(error.what());
  }
}

}  // namespace

Result<void> runServer(const LoadedSettings& loaded) { return serveState(loaded, /*isDemo=*/false); }

Result<void> runDemoServer(const LoadedSettings& loaded) {
  // From here on a signal waits until the folder can be removed.
  const auto held = catchStopSignals();
  std::error_code ignored;
  std::string folder = std::filesystem::temp_directory_path(ignored) / "inquest-demo-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return failure(folder + ": " + lastSystemError());
  // It needs no token, so nothing of the site's own may be in its reach.
  LoadedSettings demo{{.node = loaded.settings.node, .stateDir = folder}};
  demo.settings.serve = {loaded.settings.serve.listen, loaded.settings.serve.tlsCertificate,
                         loaded.settings.serve.tlsKey};
  demo.settings.policy = {.mode = PolicyMode::kPropose, .retry = true};
  auto served = writeSampleRuns(folder, currentTime()).and_then([&] { return serveState(demo, /*isDemo=*/true); });
  std::filesystem::remove_all(folder, ignored);
  return served;
}

}  // namespace inquest
