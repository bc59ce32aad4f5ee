#include "store/sql/table_copy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace inquest {
namespace {

std::string placesFor(size_t count) { return fmt::to_string(fmt::join(std::vector<char>(count, '?'), ", ")); }

void insertRow(Database& to, std::string_view table, const JsonObject& row) {
  std::vector<std::string> columns;
  std::vector<SqlValue> values;
  for (const auto& cell : row) {
    // It only keeps the order, and so does copying.
    if (cell.key() == "rowid") continue;
    columns.push_back(fmt::format(R"("{}")", std::string_view(cell.key())));
    values.emplace_back(cell.value()).isBinary = table == "pieces" && cell.key() == "bytes";
  }
  to.runBound(fmt::format("INSERT INTO {} ({}) VALUES ({})", table, fmt::join(columns, ", "), placesFor(values.size())),
              values);
}

}  // namespace

void copyTable(Database& from, Database& to, const StoredTable& table, std::string_view keptCursor) {
  const std::string rows = fmt::format("FROM {} WHERE {}", table.name,
                                       table.name == "cursors" ? fmt::format("name != '{}'", keptCursor) : "TRUE");
  to.run("DELETE " + rows);
  for (std::vector<SqlValue> last;;) {
    const std::string after = last.empty() ? "" : fmt::format("AND ({}) > ({})", table.order, placesFor(last.size()));
    const JsonArray page = from.runBound(
        fmt::format("SELECT {}* {} {} ORDER BY {}.{} LIMIT 500", table.order == "rowid" ? "rowid AS rowid, " : "", rows,
                    after, table.name, table.order),
        last);
    if (page.empty()) break;
    to.transact([&] {
      for (const Json& row : page) insertRow(to, table.name, row.as_object());
    });
    last.clear();
    for (const std::string_view column : split(table.order, ',')) last.emplace_back(page.back().at(column));
  }
  if (countOf(from.run("SELECT count(*) AS count " + rows)) != countOf(to.run("SELECT count(*) AS count " + rows)))
    throw StoreError(fmt::format("the copy of the table {} has not as many rows; is a server using it?", table.name));
  if (table.order == "number") to.continueNumbers(table.name);
}

}  // namespace inquest
