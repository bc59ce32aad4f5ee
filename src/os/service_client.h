#pragma once

#include <mutex>
#include <string>

#include "base/json.h"
#include "base/url.h"
#include "model/settings.h"
#include "os/http_client.h"

namespace inquest {

/// An HTTP service that the user configured, with its credentials.
class ServiceClient {
 public:
  /// `name` is for errors, and `folders` are searched for the token's command.
  ServiceClient(std::string name, ServiceSettings settings, std::vector<std::string> folders)
      : name_(std::move(name)), settings_(std::move(settings)), folders_(std::move(folders)) {}

  /// `request.url` is a path and query under the service's address.
  Result<HttpResponse> send(HttpRequest request) const;
  /// An answer that is no success, or no JSON, is an error.
  Result<Json> json(HttpRequest request) const;
  /// "Loki answered 401: no org id".
  Error errorOf(const HttpResponse& response) const;

 private:
  Result<std::string> authorization(const Url& url) const;

  std::string name_;
  ServiceSettings settings_;
  std::vector<std::string> folders_;
  mutable std::mutex mutex_;
  mutable std::string commandToken_;
  mutable Instant commandTime_;
};

}  // namespace inquest
