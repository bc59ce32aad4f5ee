#pragma once

#include <vector>

#include "diagnosis/usage/track.h"

namespace inquest::slow {

/// A shift of step time smaller than this is no finding.
constexpr double kMaterial = 0.1;

/// Stretches in which the track stayed over its earlier level by a tenth, by `leastRise`, and by more than its noise.
std::vector<Stretch> findRises(Cells cells, double leastRise);

/// Stretches in which a track of ratios was over `limit` in 8 of 10 consecutive cells.
std::vector<Stretch> findExcesses(Cells ratios, double limit);

}  // namespace inquest::slow
