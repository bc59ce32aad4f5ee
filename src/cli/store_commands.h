#pragma once

#include "cli/command.h"

namespace inquest {

struct StoreOptions {
  std::string folder;
  /// One of `serve.clusters`; empty for the main one.
  std::string cluster;
};

/// `action` is "move", "backup" or "restore".
Result<Output> runStore(const CommonOptions& common, std::string_view action, const StoreOptions& options);

}  // namespace inquest
