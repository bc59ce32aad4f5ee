#include "remedy/declaration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantity.h"
#include "base/text.h"
#include "readers/structured_text.h"
#include "readers/text_decoder.h"

namespace inquest {
namespace {

struct DeclarationProblem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void rejectKey(std::string_view key, std::string_view why) {
  throw DeclarationProblem(key.empty() ? std::string(why) : fmt::format("{}: {}", key, why));
}

void allowOnly(const Json& map, std::string_view key, std::initializer_list<std::string_view> known) {
  if (!map.is_object()) rejectKey(key, fmt::format("expected a map with keys out of {}", fmt::join(known, ", ")));
  for (const auto& member : map.get_object()) {
    if (!isOneOf(member.key(), known))
      rejectKey(key, fmt::format("unknown key '{}'; the keys here are {}", shortened(member.key(), 60),
                                 fmt::join(known, ", ")));
  }
}

std::string wordAt(const Json& map, std::string_view path, std::string_view key, std::string_view others) {
  const std::string word = textAt(map, path);
  const CharSet allowed = CharSet::alnumAnd(others);
  if ((word.empty() && !valueAt(map, path).is_null()) ||
      !std::ranges::all_of(word, [&](char c) { return allowed.has(c); }))
    rejectKey(key, fmt::format("expected one word of letters, digits and {}", others));
  return word;
}

std::optional<int64_t> positiveAt(const Json& map, std::string_view path, std::string_view key) {
  const auto number = integerAt(map, path);
  if (!valueAt(map, path).is_null() && (number < 1 || number > INT32_MAX))
    rejectKey(key, fmt::format("{} must be a whole number from 1", path));
  return number;
}

std::optional<int64_t> bytesAt(const Json& map, std::string_view path, std::string_view key) {
  const auto bytes = parseBytes(textAt(map, path));
  if (!valueAt(map, path).is_null() && bytes < (1 << 20)) rejectKey(key, "expected a size such as 80Gi");
  return bytes;
}

bool flagAt(const Json& map, std::string_view path) {
  const std::string word = lowerCased(textAt(map, path));
  if (!valueAt(map, path).is_null() && !isOneOf(word, {"true", "false", "yes", "no"}))
    rejectKey(path, "expected true or false");
  return isOneOf(word, {"true", "yes"});
}

std::optional<Knob> knobAt(const Json& root, std::string_view key, std::initializer_list<std::string_view> known) {
  const Json& map = valueAt(root, key);
  if (map.is_null()) return std::nullopt;
  allowOnly(map, key, known);
  Knob knob{wordAt(map, "argument", key, "-_.+/"), wordAt(map, "variable", key, "_"), positiveAt(map, "default", key),
            positiveAt(map, "minimum", key).value_or(1), wordAt(map, "value", key, "-_.+/:@,={}")};
  if (knob.argument.empty() == knob.variable.empty()) rejectKey(key, "it needs either an argument or a variable");
  if (isOneOf("value", known) && knob.value.empty() && !knob.argument.starts_with('-'))
    rejectKey(key, "it needs a value");
  return knob;
}

std::vector<GpuType> gpuTypesAt(const Json& root) {
  constexpr std::string_view kKey = "gpu_types";
  if (!valueAt(root, kKey).is_null() && !valueAt(root, kKey).is_array()) rejectKey(kKey, "expected a list");
  std::vector<GpuType> types;
  for (const Json& item : itemsAt(root, kKey)) {
    if (!item.is_string()) allowOnly(item, kKey, {"name", "memory"});
    types.push_back({wordAt(item, item.is_string() ? "" : "name", kKey, "-_."), bytesAt(item, "memory", kKey)});
    if (types.back().name.empty()) rejectKey(kKey, "each needs a name");
  }
  return types;
}

Declaration declarationOf(const Json& root) {
  allowOnly(
      root, "",
      {"version", "container", "batch_size", "accumulation", "parallelism", "processes", "gradient_checkpointing",
       "resume", "checkpoint_volume", "checkpoint_destination", "gpu_types", "less_memory", "most_memory", "one_gpu"});
  if (!isOneOf(textAt(root, "version"), {"", "1"})) rejectKey("version", "this release knows only version 1");
  const auto number = [&](std::string_view key) {
    return knobAt(root, key, {"argument", "variable", "default", "minimum"});
  };
  const auto given = [&](std::string_view key) { return knobAt(root, key, {"argument", "variable", "value"}); };
  const bool resumesByItself = textAt(root, "resume") == "automatic";
  Declaration declaration{wordAt(root, "container", "container", "-"),
                          number("batch_size"),
                          number("accumulation"),
                          number("parallelism"),
                          number("processes"),
                          given("gradient_checkpointing"),
                          resumesByItself ? std::nullopt : given("resume"),
                          resumesByItself,
                          given("checkpoint_destination"),
                          wordAt(root, "checkpoint_volume", "checkpoint_volume", "-."),
                          gpuTypesAt(root),
                          flagAt(root, "less_memory"),
                          bytesAt(root, "most_memory", "most_memory"),
                          flagAt(root, "one_gpu")};
  if (declaration.checkpointDestination && declaration.checkpointDestination->value.empty())
    rejectKey("checkpoint_destination", "it needs a value");
  return declaration;
}

}  // namespace

Result<Declaration> parseDeclaration(std::string_view text, std::string_view source) {
  if (text.size() > kLargestDeclaration) return failure(fmt::format("{}: it is larger than 64 kB", source));
  const auto root = parseYaml(decodeText(std::string(text)));
  if (!root) return failure(fmt::format("{}: {}", source, root.error().message));
  try {
    return declarationOf(*root);
  } catch (const DeclarationProblem& problem) {
    return failure(fmt::format("{}: {}", source, problem.what()));
  }
}

}  // namespace inquest
