#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "model/settings.h"
#include "os/http_client.h"

namespace inquest {

/// A program that prints credentials, as those of EKS, GKE and AKS do.
struct ExecPlugin {
  Command command;
  std::vector<std::string> environment;
  std::string apiVersion;
  std::string installHint;
  /// Null unless it asks to be told of the cluster.
  Json cluster;
};

/// One context of a kubeconfig, or a pod's own account.
struct ClusterAccess {
  std::string name;
  std::string server;
  std::string space;
  std::string proxy;
  TlsOptions tls;
  std::string authorization;
  std::string tokenFile;
  ExecPlugin plugin;
  std::vector<std::string> impersonation;
  bool isInCluster = false;
};

/// Whether anything names a cluster. Nothing is contacted.
bool isClusterConfigured(const KubernetesSettings& settings);
Result<ClusterAccess> loadClusterAccess(const KubernetesSettings& settings);

}  // namespace inquest
