#pragma once

#include <string_view>

#include "base/result.h"
#include "model/retry.h"

namespace inquest {

constexpr std::string_view kDeclarationAnnotation = "inquest/adapt";
/// In a Slurm job's working folder.
constexpr std::string_view kDeclarationFile = "inquest-adapt.yaml";
constexpr size_t kLargestDeclaration = size_t{64} << 10U;

/// YAML or JSON. `source` is for errors.
Result<Declaration> parseDeclaration(std::string_view text, std::string_view source);

}  // namespace inquest
