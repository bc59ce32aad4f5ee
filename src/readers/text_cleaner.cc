#include "readers/text_cleaner.h"

#include <cstring>
#include <utility>

#include <boost/json/parse.hpp>

#include "base/cursor.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/time.h"
#include "base/vectorized.h"

namespace inquest {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

/// Skips the rest of a sequence whose escape character has been taken.
void skipEscapeSequence(Cursor& cursor) {
  if (cursor.take('[')) {
    cursor.takeWhile([](char c) { return c >= ' ' && c <= '?'; });
  } else if (cursor.take(']')) {
    cursor.takeWhile([](char c) { return c != '\a' && c != kEscape && c != '\n'; });
    cursor.take('\a');
    return;
  } else {
    cursor.takeWhile([](char c) { return c >= ' ' && c <= '/'; });
  }
  if (cursor.peek() >= '0' && cursor.peek() <= '~') cursor.skip(1);
}

/// A colour code whose escape character was lost in pasting, or spelled out.
bool takePastedColour(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take("\xef\xbf\xbd") && !ahead.take("^[") && !ahead.take("\xe2\x90\x9b") && !ahead.take("#033"))
    return false;
  if (!ahead.take('[')) return false;
  ahead.takeWhile([](char c) { return isDigit(c) || c == ';'; });
  if (!ahead.take('m') && !ahead.take('A') && !ahead.take('K')) return false;
  cursor = ahead;
  return true;
}

bool mayBeNoise(char c) {
  return c == kEscape || c == '\0' || c == '\b' || c == '\xef' || c == '\xc2' || c == '\xe2' || c == '^' || c == '#';
}

void dropTerminalNoise(std::string& block) {
  size_t kept = 0;
  Cursor cursor(block);
  while (!cursor.atEnd()) {
    const std::string_view plain = cursor.takeWhile([](char c) { return !mayBeNoise(c); });
    std::memmove(block.data() + kept, plain.data(), plain.size());
    kept += plain.size();
    if (cursor.atEnd() || cursor.take('\0') || cursor.take(kByteOrderMark) || takePastedColour(cursor)) continue;
    if (cursor.take(kEscape)) {
      skipEscapeSequence(cursor);
    } else if (cursor.take(kNoBreakSpace)) {
      block[kept++] = ' ';
    } else if (!cursor.takeWhile([](char c) { return c == '\b'; }).empty()) {
      block[kept++] = '\r';  // Keras redraws its bar with backspaces
    } else {
      block[kept++] = cursor.peek();
      cursor.skip(1);
    }
  }
  block.resize(kept);
}

/// One pass that the compiler turns into vector instructions, since nearly every block is clean.
INQUEST_VECTORIZED bool hasTerminalNoise(std::string_view block) {
  uint8_t found = 0;
  for (size_t index = 0; index + 1 < block.size(); ++index) {
    const auto byte = static_cast<uint8_t>(block[index]);
    const auto next = static_cast<uint8_t>(block[index + 1]);
    const auto flag = [](bool condition) { return static_cast<uint8_t>(condition); };
    found = static_cast<uint8_t>(found | flag(byte < '\t') | flag(byte == kEscape) | flag(byte == 0xef) |
                                 flag(byte == 0xc2) |
                                 (flag(next == '[') & (flag(byte == '^') | flag(byte == 0x9b) | flag(byte == '3'))));
  }
  return found != 0;
}

std::string_view textOf(const JsonObject& record, std::string_view key) {
  const Json* value = record.if_contains(key);
  return value != nullptr && value->is_string() ? std::string_view(value->get_string()) : std::string_view();
}

/// A record of Docker's json-file driver as a CRI line, or one of `journalctl -o json` as a syslog line.
std::optional<std::string> unwrapJson(std::string_view line) {
  if (!line.starts_with('{') || !containsAny(line, {"\"log\"", "\"MESSAGE\""})) return std::nullopt;
  boost::json::error_code error;
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  const Json parsed = boost::json::parse(line, error, {}, options);
  const JsonObject* record = parsed.if_object();
  if (record == nullptr) return std::nullopt;
  std::string text;
  if (const auto micros = parseInteger(textOf(*record, "__REALTIME_TIMESTAMP"))) {
    const std::string_view program = textOf(*record, "SYSLOG_IDENTIFIER");
    text = formatRfc3339(Instant(Duration(*micros))) + ' ';
    text.append(textOf(*record, "_HOSTNAME")).append(" ").append(program).append(program == "kernel" ? ": " : "[0]: ");
    text += textOf(*record, "MESSAGE");
  } else if (const std::string_view stream = textOf(*record, "stream"); !stream.empty()) {
    std::string_view message = textOf(*record, "log");
    const bool whole = message.ends_with('\n');
    if (whole) message.remove_suffix(1);
    text.append(textOf(*record, "time")).append(" ").append(stream).append(whole ? " F " : " P ").append(message);
  } else {
    return std::nullopt;
  }
  std::ranges::replace(text, '\n', '\r');
  return text;
}

struct CriLine {
  std::string_view stream;
  bool partial = false;
  std::string_view message;
};

std::optional<CriLine> parseCriLine(std::string_view line) {
  Cursor cursor(line);
  if (!isDigit(cursor.peek())) return std::nullopt;
  cursor.takeWhile([](char c) { return c != ' '; });
  const std::string_view stream = cursor.rest().substr(0, 8);
  if (!cursor.take(" stdout ") && !cursor.take(" stderr ")) return std::nullopt;
  const bool partial = cursor.take("P ");
  if (!partial && !cursor.take("F ")) return std::nullopt;
  return CriLine{stream, partial, cursor.rest()};
}

std::string unwrapRecords(std::string_view block) {
  std::string out;
  std::string awaited;  // the stream whose partial line ends `out`
  size_t owedLineFeeds = 0;
  for (std::string_view line : split(block, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const auto unwrapped = unwrapJson(line);
    if (unwrapped) line = *unwrapped;
    const auto cri = parseCriLine(line);
    if (cri && cri->stream == awaited) {
      out += cri->message;
    } else {
      out.append(std::exchange(owedLineFeeds, 0), '\n').append(line);
    }
    ++owedLineFeeds;
    awaited = cri && cri->partial ? cri->stream : "";
  }
  return out.append(owedLineFeeds - 1, '\n');
}

/// Judged by a sample, because a runtime wraps every line of its file.
bool hasWrappedRecords(std::string_view block) {
  constexpr size_t kSample = 2048;
  const auto shows = [](std::string_view part) {
    return containsAny(
        part, {"\"stream\":", "\"__REALTIME_TIMESTAMP\"", " stdout F ", " stderr F ", " stdout P ", " stderr P "});
  };
  return shows(block.substr(0, kSample)) || shows(block.substr(block.size() - std::min(block.size(), kSample)));
}

}  // namespace

void cleanText(std::string& block) {
  if (hasWrappedRecords(block)) block = unwrapRecords(block);
  dropEscapes(block);
}

void dropEscapes(std::string& block) {
  if (hasTerminalNoise(block)) dropTerminalNoise(block);
}

}  // namespace inquest
