#pragma once

#include <span>

#include "model/usage.h"
#include "store/recording/recording.h"

namespace inquest {

/// An empty Usage that covers the time in about that many buckets, each a whole number of a roll-up's.
Usage gridOver(Instant from, Instant to, size_t buckets);

/// Fills the grid from the coarsest roll-up that fits it. Parts that measured the same thing share a series.
void readSeries(std::span<const Part> parts, Usage& grid);

/// How many series the parts have, at most.
size_t countSeries(std::span<const Part> parts);

}  // namespace inquest
