#pragma once

#include <cstdint>
#include <string_view>

namespace inquest {

uint32_t countLineFeeds(std::string_view text);

}  // namespace inquest
