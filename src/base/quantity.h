#pragma once

#include <string>
#include <string_view>

namespace inquest {

/// "1.5 GiB", "0.081 s", "62%". The units are "percent", "share" (0 to 1), "bytes", "bytes_per_second", "seconds",
/// "celsius", "watts", "megahertz" and "cores"; any other is written after the number.
std::string formatQuantity(double value, std::string_view unit);

}  // namespace inquest
