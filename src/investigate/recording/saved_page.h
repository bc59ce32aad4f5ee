#pragma once

#include "investigate/investigate.h"

namespace inquest {

/// The run page as one file, from the investigation's bundle and its only report.
std::string savedPageOf(const Investigation& found);

}  // namespace inquest
