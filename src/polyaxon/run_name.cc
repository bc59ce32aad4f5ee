#include "polyaxon/run_name.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

std::optional<PolyaxonName> checkedName(std::string_view owner, std::string_view project, std::string_view uuid) {
  constexpr size_t kUuidDigits = 32;
  std::string digits = lowerCased(uuid);
  std::erase(digits, '-');
  if (!isPolyaxonSlug(owner) || !isPolyaxonSlug(project) || digits.size() != kUuidDigits ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return PolyaxonName{std::string(owner), std::string(project), std::move(digits)};
}

}  // namespace

bool isPolyaxonSlug(std::string_view name) {
  constexpr size_t kLongestName = 150;
  constexpr CharSet kAllowed = CharSet::alnumAnd("-_.");
  return !name.empty() && name.size() <= kLongestName && isWordChar(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return kAllowed.has(c); });
}

Result<PolyaxonName> parsePolyaxonTarget(std::string_view target) {
  const auto parts = split(target, '/');
  auto name = parts.size() == 4 && target.starts_with(kPolyaxonPrefix) ? checkedName(parts[1], parts[2], parts[3])
                                                                       : std::nullopt;
  if (name) return std::move(*name);
  return failure(fmt::format("{}: a run of Polyaxon is polyaxon/OWNER/PROJECT/UUID, with a UUID of 32 digits",
                             shortened(printable(target), 300)));
}

std::optional<PolyaxonName> polyaxonNameOf(const Json& object) {
  if (entryAt(object, "metadata.labels", "app.kubernetes.io/managed-by") != "polyaxon") return std::nullopt;
  return checkedName(entryAt(object, "metadata.annotations", "operation.polyaxon.com/owner"),
                     entryAt(object, "metadata.annotations", "operation.polyaxon.com/project"),
                     entryAt(object, "metadata.labels", kPolyaxonUuidLabel));
}

}  // namespace inquest
