#include <map>
#include <mutex>
#include <semaphore>
#include <thread>

#include <fmt/format.h>

#include "store/sql/postgres_connection.h"
#include "store/sql/schema.h"

namespace inquest {
namespace {

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const StoreSettings& settings, std::optional<int64_t> term)
      : address_(settings.postgres), schema_(settings.schema), lease_(settings.lease), term_(term) {}

  void migrate();
  JsonArray runBound(std::string_view sql, std::span<const SqlValue> values) override;
  void readAtOneMoment(const std::function<void()>& work) override {
    runBetween(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0; SELECT 1",
        work);
  }
  bool isShared() const override { return true; }
  uint64_t bytes() override;
  void shrink() override {}
  void continueNumbers(std::string_view table) override {
    run(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'number'), max(number)) FROM {0}", table));
  }

 private:
  static constexpr std::ptrdiff_t kMostConnections = 8;

  void runTransaction(const std::function<void()>& work, bool isDurable) override;
  /// `start` ends with a statement that has a row if the work may be done.
  void runBetween(const std::string& start, const std::function<void()>& work);
  /// It goes back to the pool by itself.
  std::shared_ptr<PostgresConnection> borrow();
  /// Null outside a transaction.
  PostgresConnection* ofThisThread();

  std::string address_;
  std::string schema_;
  Duration lease_;
  std::optional<int64_t> term_;
  std::counting_semaphore<> free_{kMostConnections};
  std::mutex mutex_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  std::map<std::thread::id, PostgresConnection*> inTransaction_;
};

std::shared_ptr<PostgresConnection> PostgresDatabase::borrow() {
  if (!free_.try_acquire_for(std::chrono::seconds(5))) throw StoreBusy("PostgreSQL: all connections are busy");
  std::shared_ptr<void> turn(nullptr, [this](void*) { free_.release(); });
  std::unique_ptr<PostgresConnection> connection;
  for (const std::scoped_lock lock(mutex_); !connection && !idle_.empty(); idle_.pop_back()) {
    if (idle_.back()->isReady()) connection = std::move(idle_.back());
  }
  if (!connection) {
    connection = std::make_unique<PostgresConnection>(address_);
    // A replica that freezes in a transaction must not keep the others out for longer than its lease.
    connection->runScript(fmt::format(
        R"(SET search_path = "{}"; SET statement_timeout = '25s'; SET idle_in_transaction_session_timeout = {}; SET jit = off)",
        schema_, lease_ / std::chrono::milliseconds(1)));
  }
  return {connection.release(), [this, turn = std::move(turn)](PostgresConnection* used) {
            const std::scoped_lock lock(mutex_);
            idle_.emplace_back(used);
          }};
}

PostgresConnection* PostgresDatabase::ofThisThread() {
  const std::scoped_lock lock(mutex_);
  const auto found = inTransaction_.find(std::this_thread::get_id());
  return found == inTransaction_.end() ? nullptr : found->second;
}

// NOLINTNEXTLINE(misc-no-recursion): once, within the transaction
JsonArray PostgresDatabase::runBound(std::string_view sql, std::span<const SqlValue> values) {
  if (PostgresConnection* own = ofThisThread()) return own->run(sql, values);
  if (!term_ || sql.starts_with("SELECT")) return borrow()->run(sql, values);
  JsonArray rows;
  transact([&] { rows = runBound(sql, values); });
  return rows;
}

void PostgresDatabase::runBetween(const std::string& start, const std::function<void()>& work) {
  if (ofThisThread() != nullptr) {
    work();
    return;
  }
  const auto connection = borrow();
  std::unique_lock lock(mutex_);
  inTransaction_[std::this_thread::get_id()] = connection.get();
  lock.unlock();
  const std::shared_ptr<void> pinned(nullptr, [this](void*) {
    const std::scoped_lock again(mutex_);
    inTransaction_.erase(std::this_thread::get_id());
  });
  try {
    if (connection->runScript(start) == 0) throw StoreError("this replica has lost the lead");
    work();
  } catch (...) {
    // Closing it rolls back, also where the server can no longer be asked to.
    connection->close();
    throw;
  }
  connection->runScript("COMMIT");
}

void PostgresDatabase::runTransaction(const std::function<void()>& work, bool /*isDurable*/) {
  // A new leader takes its lease under the same lock, so no change of the old one's can come after that.
  std::string start = fmt::format(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('inquest'), hashtext('{}'))",
      schema_);
  if (term_) start += fmt::format("; SELECT 1 FROM lease WHERE term = {} AND expires > {}", *term_, kPostgresNow);
  runBetween(start, work);
}

void PostgresDatabase::migrate() {
  const auto migrations = postgresMigrations();
  transact([&] {
    PostgresConnection& connection = *ofThisThread();
    // Whoever made the schema beforehand need not have given the right to make one.
    if (run("SELECT 1 FROM pg_namespace WHERE nspname = ?", schema_).empty())
      connection.runScript(fmt::format(R"(CREATE SCHEMA "{}")", schema_));
    connection.runScript("CREATE TABLE IF NOT EXISTS versions (version BIGINT PRIMARY KEY)");
    const auto version = static_cast<size_t>(countOf(run("SELECT max(version) AS count FROM versions")));
    refuseLaterVersion("the schema " + schema_, version, migrations.size());
    for (size_t done = version; done < migrations.size(); ++done)
      connection.runScript(fmt::format("SET LOCAL statement_timeout = 0; {}; INSERT INTO versions VALUES ({})",
                                       migrations[done], done + 1),
                           std::chrono::hours(1));
  });
}

uint64_t PostgresDatabase::bytes() {
  return static_cast<uint64_t>(
      countOf(run("SELECT CAST(sum(pg_total_relation_size(relid)) AS BIGINT) AS count FROM pg_stat_user_tables WHERE "
                  "schemaname = ?",
                  schema_)));
}

}  // namespace

std::unique_ptr<Database> openPostgres(const StoreSettings& settings, std::optional<int64_t> term) {
  auto database = std::make_unique<PostgresDatabase>(settings, term);
  if (!term) database->migrate();
  return database;
}

}  // namespace inquest
