#include "investigate/server_access.h"

#include "base/url.h"
#include "kubernetes/api_client.h"

namespace inquest {

ServerClient serverFor(const Settings& settings) {
  ServiceSettings server = settings.server;
  const auto url = parseUrl(server.url);
  const bool hasToken = !server.token.empty() || !server.tokenFile.empty() || !server.tokenCommand.empty();
  // That token opens the cluster too, so it is never sent in the clear to another machine.
  if (url && !hasToken && !url->query.contains("token") && (url->scheme == "https" || url->isLoopback())) {
    constexpr std::string_view kPodsToken = "/var/run/secrets/kubernetes.io/serviceaccount/token";
    constexpr std::string_view kBearer = "Bearer ";
    const auto api = ApiClient::connect(settings.kubernetes);
    if (api && (*api)->access().isInCluster) {
      // It is replaced every hour.
      server.tokenFile = kPodsToken;
    } else if (const auto credential = api.and_then([](const auto& client) { return client->credential(); });
               credential && credential->authorization.starts_with(kBearer)) {
      server.token = credential->authorization.substr(kBearer.size());
    }
  }
  return {std::move(server), settings.path};
}

}  // namespace inquest
