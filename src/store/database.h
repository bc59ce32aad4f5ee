#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>

#include "base/json.h"

struct sqlite3;
struct sqlite3_stmt;

namespace inquest {

struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One SQLite file, for any number of threads. Every fault is thrown as a StoreError.
class Database {
 public:
  /// Runs the migrations that the file has not had. The first is version 1.
  Database(const std::string& path, std::span<const std::string_view> migrations);

  /// Each row is an object by column. An instant is stored as microseconds, and a list or an object as JSON.
  template <typename... Values>
  JsonArray run(std::string_view sql, const Values&... values) {
    const std::array<Json, sizeof...(Values)> bound = {valueOf(values)...};
    return runBound(sql, bound);
  }
  /// All of it or none. Every change outlasts a crash of the process, and a durable one a loss of power too.
  void transact(const std::function<void()>& work, bool isDurable = false);

 private:
  static Json valueOf(Instant time) { return time.time_since_epoch().count(); }
  static Json valueOf(const std::optional<Instant>& time) { return time ? valueOf(*time) : Json(); }
  template <typename Value>
  static Json valueOf(const Value& value) {
    return Json(value);
  }
  JsonArray runBound(std::string_view sql, std::span<const Json> values);
  void runScript(const std::string& sql);
  [[noreturn]] void fail() const;

  std::string path_;
  std::recursive_mutex mutex_;
  std::shared_ptr<sqlite3> handle_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

std::optional<Instant> instantInRow(const Json& row, std::string_view column);
Json jsonInRow(const Json& row, std::string_view column);

}  // namespace inquest
