#pragma once

#include <mutex>
#include <optional>

#include "kubernetes/kubeconfig.h"

namespace inquest {

struct Credential {
  /// The header's value; empty if a certificate alone says who asks.
  std::string authorization;
  TlsOptions tls;
};

/// Renews a token from its file or its plugin when it runs out.
class Credentials {
 public:
  explicit Credentials(const ClusterAccess& access) : access_(access) {}

  Result<Credential> current();
  /// After the server has refused them. False if they cannot change.
  bool discard();

 private:
  Result<Credential> runPlugin();

  const ClusterAccess& access_;
  std::mutex mutex_;
  Result<Credential> cached_;
  Instant expiry_;
};

}  // namespace inquest
