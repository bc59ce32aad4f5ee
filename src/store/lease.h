#pragma once

#include "store/sql/database.h"

namespace inquest {

/// The right to watch and act, which one replica has at a time. Only PostgreSQL's clock counts.
class Lease {
 public:
  /// It has its own connection, so that no load on the others can cost the lead.
  Lease(const StoreSettings& settings, std::string holder)
      : database_(openPostgres(settings)), length_(settings.lease), holder_(std::move(holder)) {}

  /// Gives the number of the new term, unless another's lease still runs.
  std::optional<int64_t> take();
  /// False if another has taken it meanwhile.
  bool renew(int64_t term) { return extend(term, length_); }
  void giveUp(int64_t term) { extend(term, {}); }

 private:
  bool extend(int64_t term, Duration length);

  std::unique_ptr<Database> database_;
  Duration length_;
  std::string holder_;
};

/// Empty if no replica leads.
std::string leaderOf(Database& shared);

}  // namespace inquest
