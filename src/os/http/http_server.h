#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/url.h"

namespace inquest {

struct HttpCall {
  std::string method;
  /// Still encoded.
  std::string path;
  Query query;
  /// By lower-case name. Repeats are joined by commas.
  std::map<std::string, std::string, std::less<>> headers;
  /// The address that it came from.
  std::string peer;
  /// Nothing if it is too large, or does not arrive. It is read only on demand, so a stranger's takes no memory.
  std::function<std::optional<std::string>()> readBody;
};

struct HttpReply {
  std::string contentType;
  std::string body;
  int status = 200;
  /// Each "Name: value".
  std::vector<std::string> headers;
};

struct HttpServerOptions {
  /// "127.0.0.1:9877", "[::]:9877" or ":9877". Port 0 picks a free one.
  std::string address;
  size_t mostConnections = 64;
  size_t largestBody = 0;
  /// PEM files, for TLS. They are read again when they change.
  std::string certificateFile;
  std::string keyFile;
};

/// Answers each connection on a thread of its own, until it is destroyed.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpCall&)>;

  static Result<std::unique_ptr<HttpServer>> start(const HttpServerOptions& options, Handler handler);

  HttpServer() = default;
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  virtual ~HttpServer() = default;

  /// "http://127.0.0.1:9877".
  virtual std::string url() const = 0;
};

}  // namespace inquest
