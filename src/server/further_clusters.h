#pragma once

#include "os/settings_file.h"

namespace inquest {

/// By name, for each of `serve.clusters`: its own file's settings, with the main file's stores and ways to sign in.
Result<std::map<std::string, LoadedSettings>> furtherClustersOf(const LoadedSettings& main);

}  // namespace inquest
