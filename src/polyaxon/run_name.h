#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "base/result.h"

namespace inquest {

constexpr std::string_view kPolyaxonPrefix = "polyaxon/";
constexpr std::string_view kPolyaxonUuidLabel = "operation.polyaxon.com/uuid";

/// Each part has been checked, and is safe in a path or a selector.
struct PolyaxonName {
  std::string owner;
  std::string project;
  /// 32 hexadecimal digits.
  std::string uuid;

  std::string target() const { return std::string(kPolyaxonPrefix) + owner + "/" + project + "/" + uuid; }
};

/// From polyaxon/OWNER/PROJECT/UUID.
Result<PolyaxonName> parsePolyaxonTarget(std::string_view target);

/// The run that a pod or an owner says it belongs to. Anyone can write labels, so `checkPodsPlace` must agree before
/// anything is done to that run.
std::optional<PolyaxonName> polyaxonNameOf(const Json& object);

/// Letters, digits, '-', '_' and '.', and not first.
bool isPolyaxonSlug(std::string_view name);

}  // namespace inquest
