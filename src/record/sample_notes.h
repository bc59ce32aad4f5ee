#pragma once

#include <functional>

#include "node/usage/node_sampler.h"
#include "store/recording/part_writer.h"

namespace inquest {

/// Writes a sample's readings that `keeps` accepts, and its devices, absences and Xids.
void writeSample(PartWriter& writer, const UsageSample& sample, Instant now,
                 const std::function<bool(const SeriesKey&)>& keeps);

/// Every second at first, so that a short run has charts too.
Duration samplingPause(const RecordSettings& settings, Duration age);

/// From the variables that Slurm gives a job, for a cluster without control groups.
void takeSlurmLimits(const std::function<std::string(const char*)>& variable, SampleTarget& target);

}  // namespace inquest
