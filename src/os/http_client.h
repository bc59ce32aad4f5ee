#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace inquest {

/// The keys and certificates are PEM texts.
struct TlsOptions {
  /// Empty for the system's authorities.
  std::string authority;
  std::string certificate;
  std::string key;
  /// The name to verify, if it is not the URL's.
  std::string serverName;
  bool isInsecure = false;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  /// Each "Name: value".
  std::vector<std::string> headers;
  std::string body;
  TlsOptions tls;
  /// Empty for the one that HTTPS_PROXY, HTTP_PROXY and NO_PROXY give.
  std::string proxy;
  /// A Unix socket that speaks HTTP/2, as gRPC's do.
  std::string grpcSocket;
  /// The same over TCP, without TLS.
  bool isPlainGrpc = false;

  Duration timeout = std::chrono::seconds(30);
  /// Ends the answer, without an error, after a pause this long.
  std::optional<Duration> quiet;
  std::stop_token stop;
  size_t largestBody = size_t{256} << 20U;
  /// Takes a successful answer's body in parts, in place of `HttpResponse::body`. False ends the answer.
  std::function<bool(std::string_view)> onData;
};

struct HttpResponse {
  int status = 0;
  /// By lower-case name.
  std::map<std::string, std::string> headers;
  std::string body;

  bool ok() const { return status / 100 == 2; }
};

/// Follows no redirect. Each thread keeps its connections open for its next request.
Result<HttpResponse> sendHttp(const HttpRequest& request);

}  // namespace inquest
