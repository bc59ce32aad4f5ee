#include "report/table.h"

#include <algorithm>

namespace inquest {

void writeTable(TextPage& page, const TableRows& rows, size_t indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(row[column]) + 2);
  }
  for (const auto& row : rows) {
    for (size_t column = 0, start = indent; column < row.size(); start += widths[column++])
      page.tab(start).write(row[column], &row == rows.data() ? Ink::kBold : Ink::kPlain);
    page.endLine();
  }
}

}  // namespace inquest
