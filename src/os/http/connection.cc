#include "os/http/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "os/shared_library.h"
#include "os/small_files.h"

namespace inquest {
namespace {

/// These are the same in OpenSSL 1.1 and 3. The system's own copy gets the system's security updates.
struct OpenSsl {
  SharedLibrary library{"libssl.so.3", "libssl.so.1.1"};
  INQUEST_IMPORT(TLS_server_method);
  INQUEST_IMPORT(SSL_CTX_new);
  INQUEST_IMPORT(SSL_CTX_free);
  INQUEST_IMPORT(SSL_CTX_ctrl);
  INQUEST_IMPORT(SSL_CTX_use_certificate_chain_file);
  INQUEST_IMPORT(SSL_CTX_use_PrivateKey_file);
  INQUEST_IMPORT(SSL_CTX_check_private_key);
  INQUEST_IMPORT(SSL_new);
  INQUEST_IMPORT(SSL_free);
  INQUEST_IMPORT(SSL_set_fd);
  INQUEST_IMPORT(SSL_set_accept_state);
  INQUEST_IMPORT(SSL_read);
  INQUEST_IMPORT(SSL_write);
  INQUEST_IMPORT(SSL_get_error);
  INQUEST_IMPORT(ERR_clear_error);
};

const OpenSsl& ssl() {
  static const OpenSsl loaded;
  return loaded;
}

constexpr size_t kLargestTransfer = size_t{1} << 20U;

}  // namespace

Result<std::shared_ptr<ssl_ctx_st>> TlsIdentity::current() {
  if (!ssl().library.isWhole()) return failure("TLS needs libssl.so.3 or libssl.so.1.1; install OpenSSL");
  const std::scoped_lock lock(mutex_);
  const auto time = std::max(modificationTime(certificateFile_), modificationTime(keyFile_));
  if (context_ && time == loadedTime_) return context_;
  const std::shared_ptr<SSL_CTX> fresh(ssl().SSL_CTX_new(ssl().TLS_server_method()), ssl().SSL_CTX_free);
  ssl().SSL_CTX_ctrl(fresh.get(), SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, nullptr);
  if (ssl().SSL_CTX_use_certificate_chain_file(fresh.get(), certificateFile_.c_str()) == 1 &&
      ssl().SSL_CTX_use_PrivateKey_file(fresh.get(), keyFile_.c_str(), SSL_FILETYPE_PEM) == 1 &&
      ssl().SSL_CTX_check_private_key(fresh.get()) == 1) {
    context_ = fresh;
    loadedTime_ = time;
  }
  if (context_) return context_;
  return failure(fmt::format("'{}' and '{}' are not a PEM certificate and its key", certificateFile_, keyFile_));
}

Connection::Connection(int socket, ssl_ctx_st* tls, std::stop_token stop) : socket_(socket), stop_(std::move(stop)) {
  if (tls == nullptr) return;
  tls_.reset(ssl().SSL_new(tls), ssl().SSL_free);
  ssl().SSL_set_fd(tls_.get(), socket);
  ssl().SSL_set_accept_state(tls_.get());
}

template <typename Attempt>
size_t Connection::retry(short events, Attempt attempt) {
  while (std::chrono::steady_clock::now() < deadline_ && !stop_.stop_requested()) {
    if (tls_) ssl().ERR_clear_error();
    const ssize_t count = attempt();
    if (count > 0) return static_cast<size_t>(count);
    if (tls_) {
      const int error = ssl().SSL_get_error(tls_.get(), static_cast<int>(count));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) break;
      events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      break;
    }
    pollfd watched{socket_, events, 0};
    poll(&watched, 1, 250);
  }
  return 0;
}

size_t Connection::read(std::span<char> into) {
  const size_t size = std::min(into.size(), kLargestTransfer);
  return retry(POLLIN, [&]() -> ssize_t {
    return tls_ ? ssl().SSL_read(tls_.get(), into.data(), static_cast<int>(size)) : recv(socket_, into.data(), size, 0);
  });
}

bool Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), kLargestTransfer);
    const size_t count = retry(POLLOUT, [&]() -> ssize_t {
      return tls_ ? ssl().SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                  : send(socket_, bytes.data(), size, MSG_NOSIGNAL);
    });
    if (count == 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace inquest
