#pragma once

#include <span>

#include "base/json.h"
#include "model/usage.h"

namespace inquest {

/// The means of several series side by side, on a coarser grid.
class HeatMap {
 public:
  HeatMap(std::span<const Series* const> members, const Usage& grid);

  /// The member that stays furthest from its peers, if it is far further than they are.
  std::optional<size_t> outlier() const;
  Json asJson() const;

 private:
  std::vector<float> mediansOfColumns() const;

  size_t rows_;
  size_t columns_;
  /// Row by row; NaN where there is no sample.
  std::vector<float> cells_;
};

}  // namespace inquest
