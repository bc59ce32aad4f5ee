#include "base/json.h"

#include <cmath>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

void appendString(std::string& out, std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += boost::json::serialize(boost::json::string_view(printable(text, /*keepLineFeeds=*/true)));
  }
}

void appendBreak(std::string& out, size_t depth) {
  out += '\n';
  out.append(2 * depth, ' ');
}

// NOLINTNEXTLINE(misc-no-recursion): parsing limits the depth
void appendValue(std::string& out, const Json& value, size_t depth) {
  const char* separator = "";
  if (const auto* object = value.if_object()) {
    out += '{';
    for (const auto& member : *object) {
      out += std::exchange(separator, ",");
      appendBreak(out, depth + 1);
      appendString(out, member.key());
      out += ": ";
      appendValue(out, member.value(), depth + 1);
    }
    if (!object->empty()) appendBreak(out, depth);
    out += '}';
  } else if (const auto* array = value.if_array()) {
    const bool inOneLine = array->empty() || array->front().is_number();
    out += '[';
    for (const Json& item : *array) {
      out += std::exchange(separator, inOneLine ? ", " : ",");
      if (!inOneLine) appendBreak(out, depth + 1);
      appendValue(out, item, depth + 1);
    }
    if (!inOneLine) appendBreak(out, depth);
    out += ']';
  } else if (const auto* text = value.if_string()) {
    appendString(out, *text);
  } else if (const auto* number = value.if_double()) {
    out += std::isfinite(*number) ? fmt::to_string(*number) : "null";
  } else {
    out += boost::json::serialize(value);
  }
}

}  // namespace

std::string formatJson(const Json& value) {
  std::string out;
  appendValue(out, value, 0);
  return out + '\n';
}

std::string formatJsonLine(const Json& value) {
  std::string line;
  const std::string indented = formatJson(value);
  for (const std::string_view part : split(indented, '\n')) line += trim(part);
  return line + '\n';
}

std::string packJson(const Json& value) { return boost::json::serialize(value); }

Json parseJson(std::string_view text) {
  std::error_code ignored;
  boost::json::parse_options options;
  // Custom resources nest whole pod templates.
  options.max_depth = 128;
  options.allow_invalid_utf8 = true;
  return boost::json::parse(text, ignored, {}, options);
}

}  // namespace inquest
