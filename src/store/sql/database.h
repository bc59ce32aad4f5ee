#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/json.h"
#include "model/settings.h"
#include "store/store_error.h"

namespace inquest {

/// A value for a statement. An instant is stored as microseconds, and a list or an object as JSON.
struct SqlValue {
  SqlValue(Instant time) : json(time.time_since_epoch().count()) {}  // NOLINT(google-explicit-constructor)
  SqlValue(const std::optional<Instant>& time)
      : json(time ? SqlValue(*time).json : Json()) {}  // NOLINT(google-explicit-constructor)
  template <typename Value>
  SqlValue(const Value& value) : json(Json(value)) {}  // NOLINT(google-explicit-constructor)

  static SqlValue binary(std::string_view bytes) {
    SqlValue value(bytes);
    value.isBinary = true;
    return value;
  }
  /// Nothing unless it is a number or a truth value.
  std::optional<int64_t> integer() const;
  std::string text() const;

  Json json;
  bool isBinary = false;
};

/// SQLite or PostgreSQL, for any number of threads. Statements keep to the SQL that both know, with `?` or `?N` for
/// their values. Every fault is thrown as a StoreError.
class Database {
 public:
  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  /// Each row is an object by column.
  template <typename... Values>
  JsonArray run(std::string_view sql, const Values&... values) {
    const std::array<SqlValue, sizeof...(Values)> bound = {SqlValue(values)...};
    return runBound(sql, bound);
  }
  virtual JsonArray runBound(std::string_view sql, std::span<const SqlValue> values) = 0;

  /// All of it or none, and one at a time. Every change outlasts a crash of the process, and a durable one a loss of
  /// power.
  void transact(const std::function<void()>& work, bool isDurable = false) { runTransaction(work, isDurable); }
  /// All that the work reads is of one moment. It holds up no other process.
  virtual void readAtOneMoment(const std::function<void()>& work) = 0;

  /// Whether other servers may use it too.
  virtual bool isShared() const = 0;
  virtual uint64_t bytes() = 0;
  /// Gives the room of deleted rows back, where the engine does not see to that itself.
  virtual void shrink() = 0;
  /// After rows were copied in with their own numbers.
  virtual void continueNumbers(std::string_view table) = 0;

 private:
  virtual void runTransaction(const std::function<void()>& work, bool isDurable) = 0;
};

// Each runs the migrations that the store has not had.
std::unique_ptr<Database> openSqlite(const std::string& path);
/// With a `term`, it makes no change once that term as the leader is over.
std::unique_ptr<Database> openPostgres(const StoreSettings& settings, std::optional<int64_t> term = {});

/// PostgreSQL's own clock, as an instant is stored.
constexpr std::string_view kPostgresNow = "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)";

std::optional<Instant> instantInRow(const Json& row, std::string_view column);
Json jsonInRow(const Json& row, std::string_view column);
/// Of a result with one row, whose column is called `count`.
int64_t countOf(const JsonArray& rows);

}  // namespace inquest
