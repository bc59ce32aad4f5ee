#include "cli/command.h"

#include <fmt/format.h>

#include "os/machine.h"
#include "readers/document.h"

namespace inquest {

Result<Duration> spanOfFlag(std::string_view flag, const std::string& text) {
  if (const auto span = parseSpan(text)) return *span;
  return failure(fmt::format("{}: '{}' is not a time such as 30s, 10m, 2h or 7d", flag, text));
}

Result<std::optional<Instant>> timeOfFlag(std::string_view flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const auto span = parseSpan(text)) return currentTime() - *span;
  if (const auto time = instantAt(Json(text.find(':') == std::string::npos ? text + "T00:00:00Z" : text), ""))
    return time;
  return failure(fmt::format("{}: '{}' is not a time such as 2h, 7d, 2026-03-14 or 2026-03-14T03:00:00Z", flag, text));
}

}  // namespace inquest
