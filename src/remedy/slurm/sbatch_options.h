#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"

namespace inquest {

struct SbatchOption {
  /// The long one, without its dashes.
  std::string name;
  std::optional<std::string> value;

  /// "--name=value"
  std::string word() const { return "--" + name + (value ? "=" + *value : ""); }
  bool operator==(const SbatchOption&) const = default;
};

using SbatchOptions = std::vector<SbatchOption>;

struct ReadOptions {
  SbatchOptions options;
  /// How many words they took.
  size_t length = 0;
};

/// Up to the first word that is no option. A value spans several words only if it is one of `known`; but --wrap, if it
/// is not among those, takes all the rest.
Result<ReadOptions> readSbatchOptions(std::span<const std::string> words, const SbatchOptions& known = {});

/// Whether the word spells out one of sbatch's own long options.
bool isLongSbatchOption(std::string_view word);

/// The last one counts. Empty if there is none.
std::string valueOfOption(const SbatchOptions& options, std::string_view name);
bool hasOption(const SbatchOptions& options, std::initializer_list<std::string_view> names);

/// A script's #SBATCH lines.
Result<SbatchOptions> directivesOf(std::string_view script);
/// Lines keep their numbers.
std::string withoutDirectives(std::string_view script, std::span<const std::string_view> names);

}  // namespace inquest
