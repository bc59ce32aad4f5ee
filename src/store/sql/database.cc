#include "store/sql/database.h"

#include "readers/document.h"

namespace inquest {

std::optional<int64_t> SqlValue::integer() const {
  if (json.is_bool()) return json.get_bool() ? 1 : 0;
  return json.is_number() ? std::optional(json.to_number<int64_t>()) : std::nullopt;
}

std::string SqlValue::text() const { return json.is_string() ? std::string(json.get_string()) : packJson(json); }

std::optional<Instant> instantInRow(const Json& row, std::string_view column) {
  const Json& value = valueAt(row, column);
  return value.is_int64() ? std::optional(Instant(Duration(value.get_int64()))) : std::nullopt;
}

Json jsonInRow(const Json& row, std::string_view column) { return parseJson(textAt(row, column)); }

int64_t countOf(const JsonArray& rows) { return integerAt(rows.at(0), "count").value_or(0); }

}  // namespace inquest
