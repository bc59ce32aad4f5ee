#include "server/further_clusters.h"

#include <fmt/format.h>

#include "slurm/node_config.h"

namespace inquest {
namespace {

bool names(const Settings& settings, Scheduler scheduler) {
  return settings.serve.schedulers.empty() || std::ranges::count(settings.serve.schedulers, scheduler) > 0;
}

/// Two that watch one scheduler would each act on it, and count the limits apart.
std::string clashOf(const Settings& one, const Settings& other) {
  const auto bothName = [&](Scheduler scheduler) { return names(one, scheduler) && names(other, scheduler); };
  if (bothName(Scheduler::kKubernetes) && one.kubernetes.kubeconfig == other.kubernetes.kubeconfig &&
      one.kubernetes.context == other.kubernetes.context)
    return "it needs a kubernetes.kubeconfig or kubernetes.context of its own";
  if (bothName(Scheduler::kSlurm) && (one.slurmConf == other.slurmConf || one.spoolDir == other.spoolDir))
    return "it needs a slurm_conf and a spool_dir of its own";
  return {};
}

void inherit(const Settings& main, const std::string& name, Settings& own) {
  own.stateDir = fmt::format("{}/clusters/{}", main.stateDir, name);
  own.store = main.store;
  own.store.schema += "_" + name;
  own.store.s3.prefix += fmt::format("clusters/{}/", name);
  ServeSettings& serve = own.serve;
  serve.tlsCertificate = main.serve.tlsCertificate;
  serve.url =
      main.serve.url.empty()
          ? ""
          : fmt::format("{}/clusters/{}", main.serve.url.substr(0, main.serve.url.find_last_not_of('/') + 1), name);
  // A node, a namespace or a user of that name here is not the same one.
  std::ranges::copy_if(main.serve.tokens, std::back_inserter(serve.tokens), [](const AccessToken& token) {
    return token.node.empty() && token.namespaces.empty() && token.user.empty();
  });
  if (!serve.proxyAddresses.empty()) return;
  std::tie(serve.proxyAddresses, serve.proxyUserHeader, serve.proxyGroupsHeader) =
      std::tie(main.serve.proxyAddresses, main.serve.proxyUserHeader, main.serve.proxyGroupsHeader);
}

}  // namespace

Result<std::map<std::string, LoadedSettings>> furtherClustersOf(const LoadedSettings& main) {
  std::map<std::string, LoadedSettings> all;
  for (const NamedCluster& named : main.settings.serve.clusters) {
    auto loaded = loadSettings({.config = named.file}, featuresOfNode);
    if (!loaded) return tl::unexpected(loaded.error());
    Settings& own = loaded->settings;
    std::string problem = own.serve.schedulers.empty() ? "it must set serve.schedulers" : clashOf(own, main.settings);
    for (const auto& [name, other] : all) {
      if (problem.empty()) problem = clashOf(own, other.settings);
    }
    if (!own.serve.clusters.empty()) problem = "it cannot have clusters of its own";
    if (!problem.empty()) return failure(fmt::format("serve.clusters: {}: {}", named.file, problem));
    inherit(main.settings, named.name, own);
    all[named.name] = std::move(*loaded);
  }
  return all;
}

}  // namespace inquest
