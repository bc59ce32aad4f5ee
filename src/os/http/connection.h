#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "os/descriptor.h"

struct ssl_st;
struct ssl_ctx_st;

namespace inquest {

/// A server's certificate and key, which follow their files.
class TlsIdentity {
 public:
  TlsIdentity(std::string certificateFile, std::string keyFile)
      : certificateFile_(std::move(certificateFile)), keyFile_(std::move(keyFile)) {}

  /// While a renewal is half written, the earlier pair serves on.
  Result<std::shared_ptr<ssl_ctx_st>> current();

 private:
  std::string certificateFile_;
  std::string keyFile_;
  std::mutex mutex_;
  std::shared_ptr<ssl_ctx_st> context_;
  std::optional<Instant> loadedTime_;
};

/// An accepted, non-blocking socket, with or without TLS. Every call ends at the deadline.
class Connection {
 public:
  Connection(int socket, ssl_ctx_st* tls, std::stop_token stop);

  void allow(Duration span) { deadline_ = std::chrono::steady_clock::now() + span; }
  /// 0 at the end, and for any fault.
  size_t read(std::span<char> into);
  bool write(std::string_view bytes);

 private:
  template <typename Attempt>
  size_t retry(short events, Attempt attempt);

  int socket_;
  std::shared_ptr<ssl_st> tls_;
  std::stop_token stop_;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace inquest
