#pragma once

#include "os/settings_file.h"

namespace inquest {

/// Runs until SIGTERM or SIGINT. It fails only at its start.
Result<void> runServer(const LoadedSettings& loaded);

/// The same on sample runs, in a temporary folder.
Result<void> runDemoServer(const LoadedSettings& loaded);

}  // namespace inquest
