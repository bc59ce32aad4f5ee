#pragma once

#include <stop_token>

#include "api/server_client.h"

namespace inquest {

/// Brings the server's copy of a part up to date.
class PartSender {
 public:
  explicit PartSender(std::string folder) : folder_(std::move(folder)) {}

  /// Gives the id under which the server has the run. The events go last, so an end never arrives before the rest.
  Result<std::string> send(const ServerClient& server, const std::stop_token& stop);

 private:
  Result<void> sendFile(const ServerClient& server, const std::string& name, uint64_t size,
                        const std::stop_token& stop);

  std::string folder_;
  std::string run_;
  /// By file, what the server has.
  std::map<std::string, uint64_t> sent_;
};

}  // namespace inquest
