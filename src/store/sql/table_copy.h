#pragma once

#include "store/sql/database.h"
#include "store/sql/schema.h"

namespace inquest {

/// Replaces the table's rows, and throws unless both then have as many. The cursor of that name is left alone.
void copyTable(Database& from, Database& to, const StoredTable& table, std::string_view keptCursor);

}  // namespace inquest
