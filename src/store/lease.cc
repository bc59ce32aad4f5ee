#include "store/lease.h"

#include <fmt/format.h>

#include "readers/document.h"

namespace inquest {

std::optional<int64_t> Lease::take() {
  if (!leaderOf(*database_).empty()) return std::nullopt;
  JsonArray rows;
  database_->transact([&] {
    rows = database_->run(
        fmt::format(
            "UPDATE lease SET term = term + 1, holder = ?, expires = {0} + ? WHERE expires <= {0} RETURNING term",
            kPostgresNow),
        holder_, length_.count());
  });
  return rows.empty() ? std::nullopt : integerAt(rows.front(), "term");
}

bool Lease::extend(int64_t term, Duration length) {
  return !database_
              ->run(fmt::format("UPDATE lease SET expires = {} + ? WHERE term = ? AND holder = ? RETURNING term",
                                kPostgresNow),
                    length.count(), term, holder_)
              .empty();
}

std::string leaderOf(Database& shared) {
  const JsonArray rows = shared.run(fmt::format("SELECT holder FROM lease WHERE expires > {}", kPostgresNow));
  return rows.empty() ? "" : textAt(rows.front(), "holder");
}

}  // namespace inquest
