#pragma once

#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include "base/time.h"

namespace inquest {

using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

/// Indented, with a final line feed. Strings come out as valid UTF-8 without control characters,
/// and numbers that JSON cannot hold as null.
std::string formatJson(const Json& value);

/// The same on one line.
std::string formatJsonLine(const Json& value);
/// As short as it can be, with its strings as they are: for a machine.
std::string packJson(const Json& value);
/// Null for a text that is not JSON.
Json parseJson(std::string_view text);

/// An unknown value is null.
inline Json orNull(const std::optional<Instant>& time) { return time ? Json(formatRfc3339(*time)) : Json(); }
inline Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
template <typename T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename Range, typename Convert>
JsonArray jsonArray(const Range& items, Convert convert) {
  JsonArray array;
  for (const auto& item : items) array.emplace_back(convert(item));
  return array;
}

}  // namespace inquest
