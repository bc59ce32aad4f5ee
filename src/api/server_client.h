#pragma once

#include <optional>

#include "os/service_client.h"

namespace inquest {

enum class Delivery : uint8_t { kTaken, kUnknownPod, kRefused };

/// The API of `inquest serve`.
class ServerClient {
 public:
  ServerClient(ServiceSettings settings, std::vector<std::string> folders)
      : service_("the server", std::move(settings), std::move(folders)) {}

  /// The latest first, over as many pages as it takes.
  Result<JsonArray> listRuns(Query filter, size_t limit) const;
  /// `what` is "suspects" or "fleet".
  Result<Json> ofFleet(std::string_view what, const Query& query) const;
  /// Null if it knows no such run.
  Result<Json> run(const std::string& id) const;
  /// Nothing if it knows no such run.
  Result<std::optional<std::string>> bundleOf(const std::string& id) const;
  /// `target` is a path and query under the node's own. An error may pass.
  Result<Delivery> report(const std::string& node, std::string_view target, std::string body,
                          std::stop_token stop) const;

  /// Gives the receipt: the run's id, and the size that the file has there now. Null if it takes no more of the file.
  Result<Json> appendToPart(const std::string& part, const std::string& file, uint64_t offset, std::string bytes,
                            std::stop_token stop) const;

 private:
  ServiceClient service_;
};

}  // namespace inquest
