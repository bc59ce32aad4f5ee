#include "readers/document.h"

#include <cmath>

#include "readers/timestamp.h"

namespace inquest {

uint64_t JsonDocument::lineOf(std::string_view needle, std::string_view anchor) const {
  // Quoting and folding change a long text, but seldom its start.
  constexpr size_t kEnough = 24;
  const size_t from = text.find(anchor);
  const size_t at = text.find(needle.substr(0, std::min(needle.find_first_of("\"'\\\n"), kEnough)),
                              from == std::string_view::npos ? 0 : from);
  return firstLine +
         (at == std::string_view::npos ? 0 : static_cast<uint64_t>(std::ranges::count(text.substr(0, at), '\n')));
}

const Json& valueAt(const Json& value, std::string_view path) {
  static const Json nothing;
  const Json* current = &value;
  for (Cursor cursor(path); !cursor.atEnd(); cursor.take('.')) {
    const JsonObject* object = current->if_object();
    current = object == nullptr ? nullptr : object->if_contains(cursor.takeWhile([](char c) { return c != '.'; }));
    if (current == nullptr) return nothing;
  }
  return *current;
}

std::string textAt(const Json& value, std::string_view path) {
  const Json& found = valueAt(value, path);
  if (found.is_int64()) return std::to_string(found.get_int64());
  if (found.is_uint64()) return std::to_string(found.get_uint64());
  // Some tools write every number with a point.
  if (const double* number = found.if_double();
      number != nullptr && std::abs(*number) < 1e15 && std::trunc(*number) == *number)
    return std::to_string(static_cast<int64_t>(*number));
  if (found.is_bool()) return found.get_bool() ? "true" : "false";
  return found.is_string() ? std::string(found.get_string()) : std::string();
}

std::optional<int64_t> integerAt(const Json& value, std::string_view path) { return parseInteger(textAt(value, path)); }

std::span<const Json> itemsAt(const Json& value, std::string_view path) {
  const JsonArray* array = valueAt(value, path).if_array();
  return array == nullptr ? std::span<const Json>() : std::span(array->data(), array->size());
}

std::string entryAt(const Json& value, std::string_view path, std::string_view key) {
  const JsonObject* entries = valueAt(value, path).if_object();
  const Json* entry = entries == nullptr ? nullptr : entries->if_contains(key);
  return entry == nullptr ? std::string() : textAt(*entry, "");
}

std::vector<std::string> textsAt(const Json& value, std::string_view path) {
  std::vector<std::string> texts;
  for (const Json& item : itemsAt(value, path)) texts.push_back(textAt(item, ""));
  return texts;
}

LogTime parseTime(std::string_view text) {
  Cursor cursor(trim(text));
  if (const auto time = takeNumericTime(cursor)) return *time;
  return takeNamedMonthTime(cursor).value_or(LogTime{});
}

std::optional<Instant> instantAt(const Json& value, std::string_view path) {
  const LogTime time = parseTime(textAt(value, path));
  return time.known() ? std::optional(time.face - std::chrono::minutes(time.offsetMinutes)) : std::nullopt;
}

}  // namespace inquest
