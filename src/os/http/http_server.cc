#include "os/http/http_server.h"

#include <poll.h>

#include <atomic>
#include <list>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "os/http/connection.h"
#include "os/stop_signal.h"

// Beast is slow to compile, so this folder holds all that includes it.

namespace inquest {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using ErrorCode = boost::system::error_code;

std::string headOf(const HttpReply& reply) {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\n{}{}{}{}\r\n",
      reply.status, std::string(http::obsolete_reason(static_cast<http::status>(reply.status))),
      reply.contentType.empty() ? "text/plain" : reply.contentType, reply.body.size(),
      reply.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "",
      reply.status == 503 || reply.status == 429 ? "Retry-After: 1\r\n" : "", fmt::join(reply.headers, "\r\n"),
      reply.headers.empty() ? "" : "\r\n");
}

/// One request and its answer.
class Exchange {
 public:
  Exchange(Connection connection, size_t largestBody) : connection_(std::move(connection)), largestBody_(largestBody) {
    // Cookies of a single sign-on are long.
    parser_.header_limit(32U << 10U);
    parser_.body_limit(UINT64_MAX);
  }

  void run(const HttpServer::Handler& handler, std::string peer) {
    connection_.allow(std::chrono::seconds(10));
    HttpReply reply{{}, "the request is not HTTP, or its headers are too large\n", 400};
    if (parseUntil([&] { return parser_.is_header_done(); })) reply = handler(callFrom(std::move(peer)));
    connection_.allow(std::chrono::minutes(2));
    if (!connection_.write(headOf(reply)) || !connection_.write(reply.body) || parser_.is_done()) return;
    // Closing on unread bytes would reset the connection, and the client might never see the answer.
    connection_.allow(std::chrono::seconds(2));
    while (connection_.read(block_) > 0) {
    }
  }

 private:
  template <typename IsDone>
  bool parseUntil(IsDone isDone) {
    while (!isDone()) {
      ErrorCode error = http::error::need_more;
      if (!unparsed_.empty()) unparsed_.erase(0, parser_.put(boost::asio::buffer(unparsed_), error));
      if (!error) continue;
      const size_t count =
          error == http::error::need_more && unparsed_.size() < 4 * block_.size() ? connection_.read(block_) : 0;
      if (count == 0) return false;
      unparsed_.append(block_.data(), count);
    }
    return true;
  }

  HttpCall callFrom(std::string peer) {
    const auto& request = parser_.get();
    const std::string target(request.target());
    HttpCall call{std::string(request.method_string()), target.substr(0, target.find('?'))};
    const std::string query = target.substr(std::min(call.path.size() + 1, target.size()));
    call.query = parseQuery(query);
    // A form writes a space as '+', which in a token or a time's offset stands for itself.
    for (auto& [name, value] : parseQuery(boost::replace_all_copy(query, "+", "%20"))) {
      if (!isOneOf(name, {"token", "since", "until"}) && call.query.contains(name)) call.query[name] = value;
    }
    for (const auto& field : request) {
      std::string& value = call.headers[lowerCased(std::string(field.name_string()))];
      value.append(value.empty() ? "" : ",").append(field.value());
    }
    call.peer = std::move(peer);
    call.readBody = [this]() -> std::optional<std::string> {
      if (parser_.content_length().value_or(0) > largestBody_) return std::nullopt;
      connection_.allow(std::chrono::minutes(1));
      if (parser_.get()[http::field::expect] == "100-continue") connection_.write("HTTP/1.1 100 Continue\r\n\r\n");
      const auto isTooLarge = [&] { return parser_.get().body().size() > largestBody_; };
      if (!parseUntil([&] { return parser_.is_done() || isTooLarge(); }) || isTooLarge()) return std::nullopt;
      return std::move(parser_.get().body());
    };
    return call;
  }

  Connection connection_;
  size_t largestBody_;
  http::request_parser<http::string_body> parser_;
  std::array<char, size_t{16} << 10U> block_{};
  std::string unparsed_;
};

/// IPv6's takes IPv4 too, where the machine has both.
std::string anyAddress() { return Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)) ? "::" : "0.0.0.0"; }

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(const tcp::endpoint& endpoint, HttpServerOptions options, std::unique_ptr<TlsIdentity> tls,
                 Handler handler)
      : options_(std::move(options)),
        tls_(std::move(tls)),
        handler_(std::move(handler)),
        acceptor_(context_, endpoint),
        endpoint_(acceptor_.local_endpoint()) {
    acceptor_.non_blocking(true);
    thread_ = std::jthread([this](const std::stop_token& stop) { acceptUntil(stop); });
  }

  std::string url() const override {
    const std::string host = endpoint_.address().to_string();
    return fmt::format("http{}://{}:{}", tls_ ? "s" : "", endpoint_.address().is_v6() ? "[" + host + "]" : host,
                       endpoint_.port());
  }

 private:
  struct Worker {
    std::atomic<bool> isDone = false;
    std::jthread thread;
  };

  void startWorker(Worker& worker, Descriptor socket, const tcp::endpoint& peer, const std::stop_token& stop) const {
    try {
      worker.thread = std::jthread([this, &worker, peer, stop, own = std::move(socket)] {
        serve(own, peer.address().to_string(), stop);
        shutdown(own.get(), SHUT_RDWR);
        worker.isDone = true;
      });
    } catch (const std::system_error&) {
      // A container may allow fewer threads than there are connections. That costs only this one.
      worker.isDone = true;
    }
  }

  void acceptUntil(const std::stop_token& stop) {
    std::list<Worker> workers;
    const std::stop_callback wake(stop, [this] { shutdown(acceptor_.native_handle(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      pollfd watched{acceptor_.native_handle(), POLLIN, 0};
      poll(&watched, 1, -1);
      workers.remove_if([](const Worker& worker) { return worker.isDone.load(); });
      tcp::endpoint peer;
      auto size = static_cast<socklen_t>(peer.capacity());
      Descriptor socket(accept4(watched.fd, peer.data(), &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (!socket) {
        // It may be out of descriptors.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      } else if (workers.size() < options_.mostConnections) {
        startWorker(workers.emplace_back(), std::move(socket), peer, stop);
      } else if (!tls_) {
        const std::string refusal = headOf({.status = 429});
        send(socket.get(), refusal.data(), refusal.size(), MSG_NOSIGNAL);
      }
    }
  }

  void serve(const Descriptor& socket, std::string peer, const std::stop_token& stop) const {
    constexpr std::string_view kMappedV4 = "::ffff:";
    if (peer.starts_with(kMappedV4)) peer.erase(0, kMappedV4.size());
    const auto identity = tls_ ? tls_->current().value_or(nullptr) : nullptr;
    try {
      Exchange(Connection(socket.get(), identity.get(), stop), options_.largestBody).run(handler_, std::move(peer));
    } catch (const std::exception& error) {
      say(fmt::format("a request failed: {}", error.what()));
    }
  }

  HttpServerOptions options_;
  std::unique_ptr<TlsIdentity> tls_;
  Handler handler_;
  boost::asio::io_context context_{1};
  tcp::acceptor acceptor_;
  tcp::endpoint endpoint_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const HttpServerOptions& options, Handler handler) {
  const std::string& address = options.address;
  const size_t colon = address.rfind(':');
  const auto port = colon == std::string::npos ? std::nullopt : parseInteger(address.substr(colon + 1));
  std::string host = address.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  ErrorCode error;
  const auto ip = boost::asio::ip::make_address(host.empty() ? anyAddress() : host, error);
  if (error || !port || *port < 0 || *port > UINT16_MAX)
    return failure(
        fmt::format("cannot listen on '{}': expected an address and a port, such as 127.0.0.1:9877", address));
  std::unique_ptr<TlsIdentity> tls;
  if (!options.certificateFile.empty() || !options.keyFile.empty()) {
    tls = std::make_unique<TlsIdentity>(options.certificateFile, options.keyFile);
    if (const auto loaded = tls->current(); !loaded) return tl::unexpected(loaded.error());
  }
  try {
    return std::make_unique<ThreadedServer>(tcp::endpoint(ip, static_cast<uint16_t>(*port)), options, std::move(tls),
                                            std::move(handler));
  } catch (const boost::system::system_error& problem) {
    return failure(fmt::format("cannot listen on {}: {}", address, problem.code().message()));
  }
}

}  // namespace inquest
