#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inquest {

/// "1.5 GiB", "0.081 s", "62%". The units are "percent", "share" (0 to 1), "bytes", "bytes_per_second", "seconds",
/// "celsius", "watts", "megahertz" and "cores"; any other is written after the number.
std::string formatQuantity(double value, std::string_view unit);

/// As Kubernetes writes them: "512Mi", "1.5Gi", "2G", "1e9", "1000". Nothing above an exbibyte.
std::optional<int64_t> parseBytes(std::string_view text);
/// In whole mebibytes, rounded up: "1536Mi", "2Gi".
std::string formatBytes(int64_t bytes);

}  // namespace inquest
