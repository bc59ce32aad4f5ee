#pragma once

#include <optional>

namespace inquest {

/// What one source knows of a run: bytes, and CPU seconds and disk traffic so far.
struct RunTotals {
  std::optional<double> cpuSeconds;
  std::optional<double> memory;
  std::optional<double> diskRead;
  std::optional<double> diskWritten;
};

}  // namespace inquest
