#include "server/server.h"

#include <malloc.h>
#include <sys/random.h>

#include <filesystem>

#include <fmt/format.h>

#include "bundle/format.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "server/dashboard/sample_fleet.h"
#include "server/dashboard/sample_incidents.h"
#include "server/dashboard/sample_runs.h"
#include "server/dashboard/waiting_sample.h"
#include "server/further_clusters.h"
#include "server/replica.h"
#include "server/replies.h"

namespace inquest {
namespace {

/// By the cluster's name; the main one has none.
using Replicas = std::map<std::string, std::unique_ptr<Replica>, std::less<>>;

Result<std::string> randomToken() {
  std::string bytes(32, '\0');
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    return failure("cannot make a token: " + lastSystemError());
  return sha256Of(bytes).substr(0, 32);
}

HttpReply answerForCluster(const Replicas& replicas, HttpCall call) {
  constexpr std::string_view kStart = "/clusters/";
  const size_t end = call.path.starts_with(kStart) ? std::min(call.path.find('/', kStart.size()), call.path.size()) : 0;
  const auto named =
      end > kStart.size() ? replicas.find(call.path.substr(kStart.size(), end - kStart.size())) : replicas.end();
  // The main one refuses a name that is unknown, and tells a stranger nothing.
  if (named == replicas.end()) return replicas.at("")->answer(call);
  call.path = end == call.path.size() ? "/" : call.path.substr(end);
  return named->second->answer(call);
}

void addSamples(Site& site) {
  for (const RunRecord& run : site.store.runs({}, 100)) site.refresh(run.id);
  const Request request{.settings = site.settings, .wantsBundle = true};
  addWaitingSample(site, *Investigator::make(request).value());
  addSampleIncidents(site);
  addSampleFleet(site);
}

void sayWhereItServes(const Site& site, const std::string& address, const std::string& token) {
  say(fmt::format("serving at {}/{}", address, formatQuery({{"token", token}})));
  const auto url = parseUrl(address);
  if (url && url->isLoopback())
    say(fmt::format("from another machine, first run: ssh -L {0}:{1}:{0} {2}@{3}", url->port, url->host, loginName(),
                    hostName()));
  if (url && url->scheme == "http" && !url->isLoopback())
    say("tokens and logs cross the network in the clear; set serve.tls_certificate and serve.tls_key");
  if (site.isDemo) {
    say("these runs are samples, and anyone who can reach the address may see them");
  } else if (!site.cluster && !site.followsSlurm && site.clusters.empty()) {
    say("neither Kubernetes nor Slurm is in reach, so it shows only what `inquest run` records");
  }
}

void serveUntil(const Descriptor& stop, const LoadedSettings& loaded, bool isDemo) {
  // Each arena grows to the most that its threads have ever needed, and glibc would make one for nearly every thread.
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): glibc takes a lock for it
  const ServeSettings& settings = loaded.settings.serve;
  auto further = orThrow(furtherClustersOf(loaded));
  Replicas replicas;
  Site& site = (replicas[""] = std::make_unique<Replica>(loaded, isDemo))->site();
  for (auto& [name, own] : further) {
    replicas[name] = std::make_unique<Replica>(std::move(own), isDemo);
    site.clusters.push_back(name);
  }
  // In a pod, anyone who can read its log would have the token.
  const bool hasOtherAccess = !settings.tokens.empty() || !settings.proxyAddresses.empty() ||
                              (site.cluster && site.cluster->api.access().isInCluster);
  const std::string token = hasOtherAccess || isDemo ? "" : orThrow(randomToken());
  for (const auto& [name, replica] : replicas) {
    if (!name.empty()) replica->site().clusters = site.clusters;
    replica->open(token);
  }
  if (isDemo) addSamples(site);
  const auto listenOn = [&](const std::string& address) {
    return HttpServer::start(
        {address, kMostServerConnections, kLargestRequestBody, settings.tlsCertificate, settings.tlsKey},
        [&](const HttpCall& call) { return answerForCluster(replicas, call); });
  };
  auto listening = listenOn(settings.listen);
  // On a login node another user may have the usual port.
  if (!listening && settings.listen == ServeSettings().listen && !hasOtherAccess) listening = listenOn("127.0.0.1:0");
  const auto server = orThrow(std::move(listening));
  sayWhereItServes(site, server->url(), token);
  for (const auto& [name, replica] : replicas) replica->start();
  // glibc gives back only the top of a heap by itself.
  while (!waitForStop(stop, std::chrono::seconds(30))) malloc_trim(0);
  for (const auto& [name, replica] : replicas) replica->stop();
}

Result<void> serveState(const LoadedSettings& loaded, bool isDemo) {
  try {
    serveUntil(orThrow(catchStopSignals()), loaded, isDemo);
    return {};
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
