#pragma once

#include <vector>

#include "report/text_page.h"

namespace inquest {

using TableRows = std::vector<std::vector<std::string>>;

/// The first row is the heading.
void writeTable(TextPage& page, const TableRows& rows, size_t indent = 0);

}  // namespace inquest
