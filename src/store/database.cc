#include "store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "readers/document.h"

namespace inquest {
namespace {

int bindValue(sqlite3_stmt* statement, int place, const Json& value) {
  if (value.is_null()) return sqlite3_bind_null(statement, place);
  if (value.is_bool()) return sqlite3_bind_int(statement, place, value.get_bool() ? 1 : 0);
  if (value.is_number()) return sqlite3_bind_int64(statement, place, value.to_number<int64_t>());
  const std::string text = value.is_string() ? std::string(value.get_string()) : packJson(value);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant
  return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

JsonObject rowOf(sqlite3_stmt* statement) {
  JsonObject row;
  for (int column = 0; column < sqlite3_column_count(statement); ++column) {
    Json& value = row[sqlite3_column_name(statement, column)];
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
      value = static_cast<int64_t>(sqlite3_column_int64(statement, column));
    } else if (sqlite3_column_type(statement, column) != SQLITE_NULL) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      value = std::string_view(bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column)));
    }
  }
  return row;
}

}  // namespace

Database::Database(const std::string& path, std::span<const std::string_view> migrations) : path_(path) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path.c_str(), &opened);
  handle_.reset(opened, sqlite3_close_v2);
  if (code != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, 5000);
  const auto version = static_cast<size_t>(integerAt(run("PRAGMA user_version").at(0), "user_version").value_or(0));
  if (version > migrations.size()) {
    throw StoreError(
        fmt::format("{}: a newer inquest wrote it, as version {}, and this one reads up to {}; upgrade inquest", path,
                    version, migrations.size()));
  }
  runScript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  for (size_t done = version; done < migrations.size(); ++done)
    transact([&] { runScript(fmt::format("{}; PRAGMA user_version = {}", migrations[done], done + 1)); },
             /*isDurable=*/true);
}

void Database::fail() const { throw StoreError(fmt::format("{}: {}", path_, sqlite3_errmsg(handle_.get()))); }

void Database::runScript(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

JsonArray Database::runBound(std::string_view sql, std::span<const Json> values) {
  const std::scoped_lock lock(mutex_);
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr) != SQLITE_OK)
      fail();
    known = statements_.emplace(sql, std::shared_ptr<sqlite3_stmt>(prepared, sqlite3_finalize)).first;
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(known->second.get(), sqlite3_reset);
  for (int place = 1; const Json& value : values) {
    if (bindValue(statement.get(), place++, value) != SQLITE_OK) fail();
  }
  JsonArray rows;
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) rows.emplace_back(rowOf(statement.get()));
  if (code != SQLITE_DONE) fail();
  return rows;
}

void Database::transact(const std::function<void()>& work, bool isDurable) {
  const std::scoped_lock lock(mutex_);
  if (sqlite3_get_autocommit(handle_.get()) == 0) {
    work();
    return;
  }
  runScript(isDurable ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE" : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
  try {
    work();
    runScript(isDurable ? "COMMIT; PRAGMA synchronous = NORMAL" : "COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

std::optional<Instant> instantInRow(const Json& row, std::string_view column) {
  const Json& value = valueAt(row, column);
  return value.is_int64() ? std::optional(Instant(Duration(value.get_int64()))) : std::nullopt;
}

Json jsonInRow(const Json& row, std::string_view column) { return parseJson(textAt(row, column)); }

}  // namespace inquest
