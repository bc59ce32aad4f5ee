#pragma once

#include <optional>

#include "store/node_store.h"

namespace inquest {

/// What a node has yet to tell the server. An item leaves only when the server has it, and has the same target each
/// time that it is sent, so the server stores it once.
class Outbox {
 public:
  static constexpr uint64_t kLargest = uint64_t{256} << 20U;

  struct Item {
    std::string file;
    /// A path under the node's own in the API.
    std::string target;
    std::string body;
  };

  explicit Outbox(const NodeStore& store) : folder_(store.pathOf("server-outbox")) {}

  /// Gives a new id to a report of a node's state or of a job's.
  Result<void> addReport(JsonObject report) const;
  /// When it is full, the oldest logs give way, and then the oldest reports.
  Result<void> add(const std::string& target, std::string_view body) const;
  /// Reports come before logs, and else the oldest first.
  std::optional<Item> next(const std::function<bool(const std::string& file)>& isDue) const;
  static void remove(const Item& item);

 private:
  std::string folder_;
};

constexpr std::string_view kNodeReportSchema = "inquest.node_report/v1";

}  // namespace inquest
