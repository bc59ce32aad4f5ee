#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/look/look.h"

namespace inquest {
namespace {

constexpr double kFullEnough = 0.8;
constexpr double kGibibyte = 1024.0 * 1024 * 1024;

double bytesAt(const Json& value, std::string_view path) {
  return static_cast<double>(std::max<int64_t>(integerAt(value, path).value_or(0), 0));
}

std::string formatBytes(double bytes) {
  return bytes < kGibibyte ? fmt::format("{:.0f} MiB", bytes * 1024 / kGibibyte)
                           : fmt::format("{:.1f} GiB", bytes / kGibibyte);
}

/// From an earlier measurement if there is one. Else all that is known is that it was empty when it was made.
std::string timeLeftOn(const Json& volume) {
  constexpr double kTenYears = 3e8;
  const double available = bytesAt(volume, "available_bytes");
  if (available == 0) return "no space is left";
  const auto now = instantAt(volume, "time");
  const auto earlier = instantAt(volume, "earlier.time");
  const bool wasMeasured = earlier && earlier < now;
  const auto since = wasMeasured ? earlier : instantAt(volume, "created");
  const double grown = bytesAt(volume, "used_bytes") - (wasMeasured ? bytesAt(volume, "earlier.used_bytes") : 0);
  std::string left = formatBytes(available) + " is left";
  if (!now || !since || *since >= *now) return left;
  if (grown <= 0) return fmt::format("{}, and it has not grown in the last {}", left, formatSpan(*now - *since));
  const double seconds = available / grown * std::chrono::duration<double>(*now - *since).count();
  return fmt::format(
      "{}, so it is full in about {} at {}", left,
      formatSpan(std::chrono::seconds(static_cast<int64_t>(std::clamp(seconds, 1.0, kTenYears)))),
      wasMeasured ? "the rate of the last " + formatSpan(*now - *since) : "its average rate since it was made");
}

}  // namespace

void readLookVolumes(const JsonDocument& document, Look& look, const std::string& source) {
  const std::string space = shellQuoted(textAt(document.value, "run.namespace"));
  for (const Json& volume : itemsAt(document.value, "volumes")) {
    const double used = bytesAt(volume, "used_bytes");
    const double size = used + bytesAt(volume, "available_bytes");
    if (used <= kFullEnough * size) continue;
    const std::string claim = textAt(volume, "claim");
    look.advisories.push_back({fmt::format("The volume {} is {:.0f}% full", claim, std::floor(100 * used / size)),
                               timeLeftOn(volume),
                               {},
                               {},
                               {source, document.lineOf(claim, "\"volumes\"")}});
    const bool canGrow = textAt(volume, "can_grow") != "false";
    if (canGrow) {
      const std::string patch = fmt::format(R"({{"spec":{{"resources":{{"requests":{{"storage":"{:.0f}Gi"}}}}}}}})",
                                            std::ceil(2 * size / kGibibyte));
      look.actions.push_back(
          {ActionKind::kChange, claim,
           fmt::format("Enlarge {}{}", claim,
                       textAt(volume, "can_grow").empty() ? ", if its storage class allows it" : ""),
           fmt::format("kubectl patch pvc -n {} {} -p {}", space, shellQuoted(claim), shellQuoted(patch))});
    }
    look.actions.push_back(
        {ActionKind::kInspect, claim,
         canGrow ? "Or delete old checkpoints; this shows what takes the space"
                 : claim + " cannot be enlarged, so delete old checkpoints; this shows what takes the space",
         fmt::format("kubectl exec -n {} {} -- du -h -d 2 {}", space, shellQuoted(textAt(volume, "pod")),
                     shellQuoted(textAt(volume, "path")))});
  }
}

}  // namespace inquest
