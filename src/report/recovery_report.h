#pragma once

#include "model/retry.h"
#include "report/text_page.h"

namespace inquest {

std::string recoveryAsText(const Recovery& recovery, TextStyle style);

}  // namespace inquest
