#include "report/heat_map.h"

#include <cmath>

#include "base/url.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

constexpr int64_t kMostHeatColumns = 200;

float nthLowest(std::vector<float>& values, size_t index) {
  std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(index));
  return values[index];
}

}  // namespace

HeatMap::HeatMap(std::span<const Series* const> members, const Usage& grid)
    : rows_(members.size()),
      columns_(static_cast<size_t>(std::clamp<int64_t>((grid.to - grid.from) / grid.width, 1, kMostHeatColumns))),
      cells_(rows_ * columns_, NAN) {
  const double perColumn = static_cast<double>((grid.to - grid.from).count()) / static_cast<double>(columns_);
  std::vector<Point> row;
  for (size_t member = 0; member < rows_; ++member) {
    row.assign(columns_, {});
    for (const Point& point : members[member]->points) {
      const auto middle = static_cast<double>((point.time - grid.from + grid.width / 2).count());
      row[std::min(static_cast<size_t>(middle / perColumn), columns_ - 1)].add(point);
    }
    for (size_t column = 0; column < columns_; ++column) {
      if (row[column].count > 0) cells_[member * columns_ + column] = row[column].mean;
    }
  }
}

std::vector<float> HeatMap::mediansOfColumns() const {
  constexpr size_t kFewestPeers = 3;
  std::vector<float> medians(columns_, NAN);
  std::vector<float> values;
  for (size_t column = 0; column < columns_; ++column) {
    values.clear();
    for (size_t row = 0; row < rows_; ++row) {
      if (!std::isnan(cells_[row * columns_ + column])) values.push_back(cells_[row * columns_ + column]);
    }
    if (values.size() >= kFewestPeers) medians[column] = nthLowest(values, values.size() / 2);
  }
  return medians;
}

std::optional<size_t> HeatMap::outlier() const {
  constexpr size_t kWindow = 8;
  const std::vector<float> medians = mediansOfColumns();
  float scale = 0;
  for (const float median : medians) scale = std::fmax(scale, std::abs(median));
  // For each member, its largest mean distance from the median over a few samples in a row.
  std::vector<float> distances(rows_);
  std::vector<float> offsets;
  for (size_t row = 0; row < rows_; ++row) {
    offsets.clear();
    float sum = 0;
    for (size_t column = 0; column < columns_; ++column) {
      const float offset = cells_[row * columns_ + column] - medians[column];
      if (std::isnan(offset)) continue;
      offsets.push_back(offset);
      sum += offset - (offsets.size() > kWindow ? offsets[offsets.size() - kWindow - 1] : 0);
      if (offsets.size() >= kWindow) distances[row] = std::max(distances[row], std::abs(sum) / kWindow);
    }
  }
  if (rows_ < 3) return std::nullopt;
  const auto furthest = static_cast<size_t>(std::ranges::max_element(distances) - distances.begin());
  const float distance = distances[furthest];
  const float ofPeers = nthLowest(distances, std::min(rows_ - 2, rows_ * 4 / 5));
  return distance > 3 * ofPeers && distance > 0.1F * scale ? std::optional(furthest) : std::nullopt;
}

Json HeatMap::asJson() const {
  constexpr float kShades = 254;
  float low = INFINITY;
  float high = -INFINITY;
  for (const float cell : cells_) {
    low = std::fmin(low, cell);
    high = std::fmax(high, cell);
  }
  std::string shades(cells_.size(), '\0');
  for (size_t index = 0; index < cells_.size(); ++index) {
    const double share = high > low ? (double{cells_[index]} - low) / (double{high} - low) : 0;
    if (!std::isnan(cells_[index])) shades[index] = static_cast<char>(static_cast<uint8_t>(1.5 + share * kShades));
  }
  return JsonObject{
      {"columns", columns_}, {"low", shortNumber(low)}, {"high", shortNumber(high)}, {"cells", base64Encoded(shades)}};
}

}  // namespace inquest
