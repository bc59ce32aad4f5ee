#pragma once

#include <optional>

#include "model/usage.h"

namespace inquest {

/// A level without warm-up.
struct TypicalFigure {
  double value = 0;
  /// Its uncertainty, as a share, by how far the parts of the run lie apart.
  double spread = 0;
  /// It is the mean over this many ranks.
  size_t ranks = 1;
};

/// A whole run in a few numbers. What was not measured is nothing.
struct RunFigures {
  std::optional<TypicalFigure> examplesPerSecond;
  std::optional<TypicalFigure> stepTime;
  std::optional<double> stepsPerSecond;
  std::optional<double> gpuUtilization;
  std::optional<double> tpuDutyCycle;
  std::optional<double> peakGpuMemory;
  std::optional<double> gpuPower;
  std::optional<double> cpu;
  std::optional<double> peakMemory;
  std::optional<double> dataShare;
  std::optional<double> checkpointShare;
};

RunFigures figuresOf(const Usage& usage);

}  // namespace inquest
