#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "model/usage.h"

namespace inquest::slow {

/// Buckets of the grid, with both ends included.
struct Stretch {
  int first = 0;
  int last = std::numeric_limits<int>::max() / 2;

  int length() const { return last - first + 1; }
  bool has(int bucket) const { return bucket >= first && bucket <= last; }
  Stretch before() const { return {0, first - 1}; }
  Stretch joined(Stretch other) const { return {std::min(first, other.first), std::max(last, other.last)}; }
  int overlap(Stretch other) const {
    return std::max(0, std::min(last, other.last) - std::max(first, other.first) + 1);
  }
  /// The gap between the two is no longer than the longer one.
  bool isNear(Stretch other) const {
    return joined(other).length() - length() - other.length() <= std::max(length(), other.length());
  }
};

struct Cell {
  int at = 0;
  float mean = 0;
  float low = 0;
  float high = 0;
  float count = 0;
};

/// A series that is safe to compute with: in order, on the grid, with bounded values that are not negative.
using Track = std::vector<Cell>;
using Cells = std::span<const Cell>;

class Grid {
 public:
  explicit Grid(const Usage& usage);

  /// Empty if the grid is unusable. Points that make no sense are left out.
  Track trackOf(const Series& series) const;
  Instant timeOf(int bucket) const { return from_ + width_ * bucket; }
  double seconds(int buckets) const { return std::chrono::duration<double>(width_).count() * buckets; }
  Duration span(int buckets) const { return width_ * buckets; }

 private:
  Instant from_;
  Duration width_{};
};

/// 0 for no values.
double medianOf(std::vector<double> values);

Cells within(Cells cells, Stretch stretch);
Track without(Cells cells, std::span<const Stretch> stretches);
/// `cells` may not be empty here.
inline Stretch extentOf(Cells cells) { return {cells.front().at, cells.back().at}; }
const Cell& nearest(Cells cells, int bucket);

// These give 0 for no cells.
double samplesIn(Cells cells);
double sumOf(Cells cells);
double meanOf(Cells cells);
double peakOf(Cells cells);
double medianOf(Cells cells, float Cell::* field);
/// The median of the means of nine parts: stalls that recur count, and warm-up or one pause does not.
double typicalOf(Cells cells);

/// The samples of all, as one track.
Track pooled(std::span<const Track* const> tracks);
void poolInto(Track& track, Track more);

/// How the ranks stood at each sample of the one that has the most.
struct Spread {
  Track highest;
  /// The median of all but the highest, which is the median of its peers for any rank in the upper half.
  Track peers;
  /// The position in `tracks` of each cell of `highest`.
  std::vector<size_t> who;
};
Spread spreadOf(std::span<const Track* const> tracks);

}  // namespace inquest::slow
