#include "store/attempt_store.h"

#include "readers/attempts/attempt_lines.h"
#include "readers/document.h"

namespace inquest {
namespace {

void addAttemptsOfRows(const JsonArray& rows, std::vector<PastAttempt>& attempts) {
  for (const Json& row : rows) {
    if (auto attempt = pastAttemptOf(jsonInRow(row, "body"))) attempts.push_back(std::move(*attempt));
  }
}

}  // namespace

void AttemptStore::put(const PastAttempt& attempt) {
  const Json failure = attempt.failed() ? Json(attempt.cause ? nameOf(*attempt.cause) : "") : Json();
  database_.run(
      "INSERT INTO attempts (run, number, ended, failure, recipe, node, body) VALUES (?, ?, ?, ?, ?, ?, ?)"
      " ON CONFLICT (run, number) DO UPDATE SET ended = ?3, failure = ?4, recipe = ?5, node = ?6, body = ?7",
      attempt.run, attempt.number, attempt.end, failure, attempt.recipe, attempt.nodeToBlame(),
      pastAttemptAsJson(attempt));
}

std::vector<PastAttempt> AttemptStore::ofRun(const std::string& run) {
  std::vector<PastAttempt> attempts;
  addAttemptsOfRows(database_.run("SELECT body FROM attempts WHERE run = ? ORDER BY number", run), attempts);
  return attempts;
}

std::vector<PastAttempt> AttemptStore::since(Instant from, size_t limit) {
  // In pages, so that other requests get their turn.
  constexpr size_t kRowsOfPage = 2000;
  std::vector<PastAttempt> attempts;
  for (Json last = JsonObject{{"ended", INT64_MAX}, {"run", ""}, {"number", 0}}; attempts.size() < limit;) {
    const JsonArray rows = database_.run(
        "SELECT ended, run, number, body FROM attempts WHERE ended >= ? AND (ended, run, number) < (?, ?, ?) ORDER BY "
        "ended DESC, run DESC, number DESC LIMIT ?",
        from, last.at("ended"), last.at("run"), last.at("number"), std::min(kRowsOfPage, limit - attempts.size()));
    if (rows.empty()) break;
    addAttemptsOfRows(rows, attempts);
    last = rows.back();
  }
  return attempts;
}

std::vector<PastAttempt> AttemptStore::failuresAkinTo(const PastAttempt& failure, Duration window) {
  std::vector<PastAttempt> attempts;
  for (const auto& [column, value] : {std::pair("recipe", failure.recipe), std::pair("node", failure.nodeToBlame())}) {
    if (value.empty()) continue;
    addAttemptsOfRows(database_.run(std::string("SELECT body FROM attempts WHERE failure IS NOT NULL AND ") + column +
                                        " = ? AND ended BETWEEN ? AND ? ORDER BY ended DESC LIMIT 200",
                                    value, failure.end - window, failure.end),
                      attempts);
  }
  return attempts;
}

std::map<std::string, int64_t> AttemptStore::countFailures(Instant from) {
  std::map<std::string, int64_t> counts;
  for (const Json& row : database_.run(
           "SELECT failure, count(*) AS count FROM attempts WHERE failure IS NOT NULL AND ended >= ? GROUP BY failure",
           from))
    counts[textAt(row, "failure")] = integerAt(row, "count").value_or(0);
  return counts;
}

void AttemptStore::prune(Instant before) { database_.run("DELETE FROM attempts WHERE ended < ?", before); }

}  // namespace inquest
