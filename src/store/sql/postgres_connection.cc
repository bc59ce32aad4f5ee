#include "store/sql/postgres_connection.h"

#include <poll.h>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "base/cursor.h"
#include "base/text.h"
#include "os/shared_library.h"

namespace inquest {
namespace {

struct Libpq {
  SharedLibrary library{"libpq.so.5"};
  INQUEST_IMPORT(PQconninfoParse);
  INQUEST_IMPORT(PQconninfoFree);
  INQUEST_IMPORT(PQconnectdbParams);
  INQUEST_IMPORT(PQfinish);
  INQUEST_IMPORT(PQstatus);
  INQUEST_IMPORT(PQtransactionStatus);
  INQUEST_IMPORT(PQerrorMessage);
  INQUEST_IMPORT(PQsetnonblocking);
  INQUEST_IMPORT(PQsetNoticeProcessor);
  INQUEST_IMPORT(PQsocket);
  INQUEST_IMPORT(PQsendQuery);
  INQUEST_IMPORT(PQsendQueryParams);
  INQUEST_IMPORT(PQflush);
  INQUEST_IMPORT(PQconsumeInput);
  INQUEST_IMPORT(PQisBusy);
  INQUEST_IMPORT(PQgetResult);
  INQUEST_IMPORT(PQclear);
  INQUEST_IMPORT(PQresultStatus);
  INQUEST_IMPORT(PQresultErrorMessage);
  INQUEST_IMPORT(PQntuples);
  INQUEST_IMPORT(PQnfields);
  INQUEST_IMPORT(PQfname);
  INQUEST_IMPORT(PQftype);
  INQUEST_IMPORT(PQfformat);
  INQUEST_IMPORT(PQgetisnull);
  INQUEST_IMPORT(PQgetvalue);
  INQUEST_IMPORT(PQgetlength);
};

const Libpq& pq() {
  static const Libpq loaded;
  return loaded;
}

// From PostgreSQL's catalogue, where they never change.
constexpr Oid kBytesType = 17;
constexpr Oid kBigIntegerType = 20;
constexpr Oid kIntegerType = 23;
constexpr Oid kTextType = 25;

std::string problemOfPostgres(std::string_view message) {
  // Later lines can quote a row.
  return fmt::format("PostgreSQL: {}", trim(message.substr(0, message.find('\n'))));
}

/// A null has no type that would suit every place, so it is spelled out.
std::string withPostgresPlaces(std::string_view sql, std::span<const SqlValue> values) {
  std::string text;
  size_t highest = 0;
  for (size_t mark = sql.find('?'); mark != std::string_view::npos; mark = sql.find('?')) {
    text += sql.substr(0, mark);
    sql.remove_prefix(mark + 1);
    const std::string_view digits = Cursor(sql).takeWhile(isDigit);
    sql.remove_prefix(digits.size());
    const size_t place = digits.empty() ? highest + 1 : static_cast<size_t>(parseInteger(digits).value_or(1));
    highest = std::max(highest, place);
    text += place <= values.size() && values[place - 1].json.is_null() ? "NULL" : fmt::format("${}", place);
  }
  return text.append(sql);
}

Json cellOf(const PGresult* result, int row, int column) {
  if (pq().PQgetisnull(result, row, column) != 0) return {};
  const std::string_view bytes(pq().PQgetvalue(result, row, column),
                               static_cast<size_t>(pq().PQgetlength(result, row, column)));
  const Oid type = pq().PQftype(result, column);
  if (pq().PQfformat(result, column) == 0 || (type != kBigIntegerType && type != kIntegerType))
    return boost::json::string(bytes);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  const auto* digits = reinterpret_cast<const unsigned char*>(bytes.data());
  return type == kBigIntegerType ? boost::endian::load_big_s64(digits) : int64_t{boost::endian::load_big_s32(digits)};
}

JsonArray rowsOfResult(const PGresult* result) {
  JsonArray rows;
  for (int row = 0; row < pq().PQntuples(result); ++row) {
    JsonObject& fields = rows.emplace_back(JsonObject()).as_object();
    for (int column = 0; column < pq().PQnfields(result); ++column)
      fields[pq().PQfname(result, column)] = cellOf(result, row, column);
  }
  return rows;
}

}  // namespace

PostgresConnection::PostgresConnection(const std::string& address) {
  if (!pq().library.isWhole()) throw StoreError("postgres.url needs libpq.so.5; install PostgreSQL's client library");
  PQconninfoOption* const parsed = pq().PQconninfoParse(address.c_str(), nullptr);
  // libpq's own message would quote it, with its password.
  if (parsed == nullptr) throw StoreError("postgres.url: expected an address such as postgresql://USER@HOST/DATABASE");
  pq().PQconninfoFree(parsed);
  // What the address says overrules all that stands before it.
  const std::array<const char*, 5> keys = {"connect_timeout", "application_name", "dbname", "client_encoding", nullptr};
  const std::array<const char*, 5> values = {"5", "inquest", address.c_str(), "UTF8", nullptr};
  handle_.reset(pq().PQconnectdbParams(keys.data(), values.data(), 1), pq().PQfinish);
  if (pq().PQstatus(handle_.get()) != CONNECTION_OK) giveUp(pq().PQerrorMessage(handle_.get()));
  pq().PQsetnonblocking(handle_.get(), 1);
  pq().PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
}

void PostgresConnection::giveUp(std::string_view why) {
  const std::string problem = problemOfPostgres(why);
  handle_.reset();
  throw StoreError(problem);
}

void PostgresConnection::waitFor(short events, std::chrono::steady_clock::time_point deadline) {
  if (std::chrono::steady_clock::now() > deadline) giveUp("it did not answer in time");
  pollfd watched{pq().PQsocket(handle_.get()), events, 0};
  poll(&watched, 1, 1000);
  if (pq().PQconsumeInput(handle_.get()) == 0) giveUp(pq().PQerrorMessage(handle_.get()));
}

JsonArray PostgresConnection::finish(int wasSent, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  if (wasSent == 0) giveUp(handle_ ? pq().PQerrorMessage(handle_.get()) : "the connection was lost");
  while (pq().PQflush(handle_.get()) == 1) waitFor(POLLIN | POLLOUT, deadline);
  JsonArray rows;
  std::string problem;
  while (true) {
    while (pq().PQisBusy(handle_.get()) != 0) waitFor(POLLIN, deadline);
    const std::unique_ptr<PGresult, decltype(&::PQclear)> result(pq().PQgetResult(handle_.get()), pq().PQclear);
    if (!result) break;
    if (pq().PQresultStatus(result.get()) > PGRES_TUPLES_OK && problem.empty())
      problem = problemOfPostgres(pq().PQresultErrorMessage(result.get()));
    rows = rowsOfResult(result.get());
  }
  if (!problem.empty()) throw StoreError(problem);
  return rows;
}

JsonArray PostgresConnection::run(std::string_view sql, std::span<const SqlValue> values) {
  std::vector<std::string> encoded(values.size());
  std::vector<Oid> types(values.size(), kTextType);
  std::vector<const char*> starts(values.size());
  std::vector<int> lengths(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    const SqlValue& value = values[index];
    if (const auto number = value.integer()) {
      types[index] = kBigIntegerType;
      const int64_t big = boost::endian::native_to_big(*number);
      std::memcpy(encoded[index].assign(sizeof big, '\0').data(), &big, sizeof big);
    } else {
      types[index] = value.isBinary ? kBytesType : kTextType;
      encoded[index] = value.isBinary ? value.text() : wellFormed(value.text());
    }
    starts[index] = encoded[index].data();
    lengths[index] = static_cast<int>(encoded[index].size());
  }
  const std::vector<int> binary(values.size(), 1);
  return finish(
      pq().PQsendQueryParams(handle_.get(), withPostgresPlaces(sql, values).c_str(), static_cast<int>(values.size()),
                             types.data(), starts.data(), lengths.data(), binary.data(), 1),
      kPatience);
}

size_t PostgresConnection::runScript(const std::string& sql, Duration patience) {
  return finish(pq().PQsendQuery(handle_.get(), sql.c_str()), patience).size();
}

bool PostgresConnection::isReady() {
  // An idle session hears from its server only when that ends it.
  pollfd watched{pq().PQsocket(handle_.get()), POLLIN, 0};
  return handle_ && pq().PQtransactionStatus(handle_.get()) == PQTRANS_IDLE && poll(&watched, 1, 0) == 0;
}

}  // namespace inquest
