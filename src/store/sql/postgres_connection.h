#pragma once

#include "store/sql/database.h"

struct pg_conn;

namespace inquest {

/// One session, for one thread at a time. Every call has a deadline.
class PostgresConnection {
 public:
  /// `address` is a URL or a list of keywords, as libpq takes them.
  explicit PostgresConnection(const std::string& address);

  JsonArray run(std::string_view sql, std::span<const SqlValue> values);
  /// Several statements, with no values. Gives how many rows the last one had.
  size_t runScript(const std::string& sql, Duration patience = kPatience);
  /// It is in no transaction, and the server has not closed it.
  bool isReady();
  void close() { handle_.reset(); }

  static constexpr std::chrono::seconds kPatience{30};

 private:
  JsonArray finish(int wasSent, Duration patience);
  void waitFor(short events, std::chrono::steady_clock::time_point deadline);
  [[noreturn]] void giveUp(std::string_view why);

  /// Null once it is broken.
  std::shared_ptr<pg_conn> handle_;
};

}  // namespace inquest
