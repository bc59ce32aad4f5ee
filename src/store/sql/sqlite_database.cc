#include <map>
#include <mutex>

#include <fmt/format.h>
#include <sqlite3.h>

#include "readers/document.h"
#include "store/sql/database.h"
#include "store/sql/schema.h"

namespace inquest {
namespace {

int bindValue(sqlite3_stmt* statement, int place, const SqlValue& value) {
  if (value.json.is_null()) return sqlite3_bind_null(statement, place);
  if (const auto number = value.integer()) return sqlite3_bind_int64(statement, place, *number);
  const std::string text = value.text();
  // NOLINTBEGIN(performance-no-int-to-ptr): SQLite's own constant
  return value.isBinary
             ? sqlite3_bind_blob64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT)
             : sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  // NOLINTEND(performance-no-int-to-ptr)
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

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(const std::string& path) : path_(path) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(path.c_str(), &opened);
    handle_.reset(opened, sqlite3_close_v2);
    if (code != SQLITE_OK) fail();
    sqlite3_busy_timeout(opened, 5000);
  }

  void migrate();
  JsonArray runBound(std::string_view sql, std::span<const SqlValue> values) override;
  void readAtOneMoment(const std::function<void()>& work) override { runBetween("BEGIN", work, "COMMIT"); }
  bool isShared() const override { return false; }
  uint64_t bytes() override {
    return static_cast<uint64_t>(
        countOf(run("SELECT (page_count - freelist_count) * page_size AS count FROM pragma_page_count, "
                    "pragma_freelist_count, pragma_page_size")));
  }
  void shrink() override { run("PRAGMA incremental_vacuum"); }
  void continueNumbers(std::string_view /*table*/) override {}

 private:
  void runTransaction(const std::function<void()>& work, bool isDurable) override {
    runBetween(
        isDurable ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE" : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE", work,
        isDurable ? "COMMIT; PRAGMA synchronous = NORMAL" : "COMMIT");
  }
  void runBetween(const std::string& start, const std::function<void()>& work, const std::string& end);
  void runScript(const std::string& sql) {
    if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
  }
  [[noreturn]] void fail() const { throw StoreError(fmt::format("{}: {}", path_, sqlite3_errmsg(handle_.get()))); }

  std::string path_;
  std::recursive_mutex mutex_;
  std::shared_ptr<sqlite3> handle_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

void SqliteDatabase::migrate() {
  const auto migrations = sqliteMigrations();
  const auto version = static_cast<size_t>(integerAt(run("PRAGMA user_version").at(0), "user_version").value_or(0));
  refuseLaterVersion(path_, version, migrations.size());
  // Setting it is a write, which a backup must not make.
  if (version == 0) runScript("PRAGMA auto_vacuum = INCREMENTAL");
  runScript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  for (size_t done = version; done < migrations.size(); ++done)
    transact([&] { runScript(fmt::format("{}; PRAGMA user_version = {}", migrations[done], done + 1)); },
             /*isDurable=*/true);
}

JsonArray SqliteDatabase::runBound(std::string_view sql, std::span<const SqlValue> values) {
  const std::scoped_lock lock(mutex_);
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr) != SQLITE_OK)
      fail();
    known = statements_.emplace(sql, std::shared_ptr<sqlite3_stmt>(prepared, sqlite3_finalize)).first;
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(known->second.get(), sqlite3_reset);
  for (int place = 1; const SqlValue& value : values) {
    if (bindValue(statement.get(), place++, value) != SQLITE_OK) fail();
  }
  JsonArray rows;
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) rows.emplace_back(rowOf(statement.get()));
  if (code != SQLITE_DONE) fail();
  return rows;
}

void SqliteDatabase::runBetween(const std::string& start, const std::function<void()>& work, const std::string& end) {
  const std::scoped_lock lock(mutex_);
  if (sqlite3_get_autocommit(handle_.get()) == 0) {
    work();
    return;
  }
  runScript(start);
  try {
    work();
    runScript(end);
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace

std::unique_ptr<Database> openSqlite(const std::string& path) {
  auto database = std::make_unique<SqliteDatabase>(path);
  database->migrate();
  return database;
}

}  // namespace inquest
