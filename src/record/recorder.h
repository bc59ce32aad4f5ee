#pragma once

#include <sys/types.h>

#include "record/launch.h"

namespace inquest {

struct RecorderOptions {
  /// The wrapper, or the Python process.
  pid_t owner = 0;
  std::string socketName;
  /// Then the launch comes on stdin, and the output on its own descriptors.
  bool isWrapped = false;
  Launch launch;
};

/// Records one part of a run, until its owner says that it has ended, or is gone.
Result<void> runRecorder(RecorderOptions options);

}  // namespace inquest
