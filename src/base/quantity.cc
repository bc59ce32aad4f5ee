#include "base/quantity.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

/// Two or three significant digits, and all those before the point.
std::string roundedFigure(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size >= 1e15 || size < 0.01) return fmt::format("{:.2g}", value);
  if (size >= 99.95) return (value < 0 ? "-" : "") + withThousands(std::llround(size));
  if (size >= 9.995) return fmt::format("{:.1f}", value);
  return fmt::format("{:.{}f}", value, size >= 0.9995 ? 2 : 3);
}

std::string trimmedFigure(double value) {
  std::string text = roundedFigure(value);
  if (!contains(text, ".") || contains(text, "e")) return text;
  while (text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string inBinaryUnits(double bytes) {
  constexpr auto kUnits = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
  size_t unit = 0;
  for (; std::abs(bytes) >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", trimmedFigure(bytes), kUnits.at(unit));
}

}  // namespace

std::string formatQuantity(double value, std::string_view unit) {
  if (unit == "share") value *= 100;
  if (!std::isfinite(value)) return "unknown";
  if (unit == "percent" || unit == "share")
    return trimmedFigure(std::abs(value) < 9.95 ? std::round(value * 10) / 10 : std::round(value)) + "%";
  if (unit == "bytes") return inBinaryUnits(value);
  if (unit == "bytes_per_second") return inBinaryUnits(value) + "/s";
  if (unit == "seconds") return roundedFigure(value) + " s";
  if (unit == "celsius") return trimmedFigure(std::round(value)) + " °C";
  if (unit == "watts") return trimmedFigure(std::round(value)) + " W";
  if (unit == "megahertz") return trimmedFigure(std::round(value)) + " MHz";
  std::string text = trimmedFigure(value);
  if (unit == "cores" && text == "1") return "1 core";
  if (!unit.empty()) text.append(" ").append(unit);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::optional<int64_t> parseBytes(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit = text.substr(static_cast<size_t>(end - text.data()));
  const bool isBinary = unit.size() == 2 && unit.back() == 'i';
  const size_t power = unit.empty() ? 0 : std::string_view(isBinary ? " KMGTP" : " kMGTP").find(unit.front(), 1);
  if (unit == "m") {
    number /= 1000;
  } else if (power == std::string_view::npos || (unit.size() > 1 && !isBinary)) {
    return std::nullopt;
  } else {
    number *= std::pow(isBinary ? 1024.0 : 1000.0, static_cast<double>(power));
  }
  if (error != std::errc() || std::isnan(number) || number < 0 || number > 0x1p60) return std::nullopt;
  return static_cast<int64_t>(std::ceil(number));
}

std::string formatBytes(int64_t bytes) {
  const int64_t mebibytes = (bytes + (1 << 20) - 1) / (1 << 20);
  return mebibytes % 1024 == 0 ? fmt::format("{}Gi", mebibytes / 1024) : fmt::format("{}Mi", mebibytes);
}

}  // namespace inquest
