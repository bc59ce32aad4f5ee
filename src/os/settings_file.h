#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/settings.h"

namespace inquest {

/// What the command line gives; an empty text is not given.
struct SettingFlags {
  std::string config;
  std::string node;
  std::string root;
  std::vector<std::string> rules;
  std::optional<Duration> timeout;
  /// By the setting's key, for the flags that stand for one.
  std::map<std::string, std::string> byKey;
};

struct LoadedSettings {
  Settings settings;
  /// Empty if there is none.
  std::string file;
  /// The `hosts` or `feature` of each section that applies.
  std::vector<std::string> sections;
};

using FeaturesOf = std::function<std::vector<std::string>(const std::string& node)>;

/// Flags over variables over the node's sections over the rest of the file. All of the file is validated.
Result<LoadedSettings> loadSettings(const SettingFlags& flags, const FeaturesOf& featuresOf);

/// Where state goes when no setting says.
std::string defaultStateDir();

/// Whether it is safe in a path and as a command's argument.
bool isNodeName(std::string_view name);

}  // namespace inquest
