#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace inquest {

/// For a ticket. A log's text stays text: it makes no link, mention or markup.
std::string reportAsMarkdown(const Report& report, bool verbose);
std::string reportsAsMarkdown(const std::vector<Report>& reports, const std::vector<Gap>& gaps);

/// On one line, and fit for a table's cell.
std::string escapedForMarkdown(std::string_view text);

}  // namespace inquest
