#pragma once

#include <array>
#include <string>
#include <vector>

namespace inquest {

/// The first is version 1. Both engines have the same tables at each version.
std::vector<std::string> sqliteMigrations();
std::vector<std::string> postgresMigrations();

/// Throws if a later release has written the store.
void refuseLaterVersion(const std::string& store, size_t version, size_t known);

struct StoredTable {
  std::string_view name;
  /// A column that grows with each row, or the unique ones, by which it is read in pages.
  std::string_view order;
};

/// All but `pieces`, which are copied as the files that they make up.
constexpr auto kStoredTables = std::to_array<StoredTable>({{"runs", "number"},
                                                           {"pods", "uid"},
                                                           {"wanted_logs", "uid"},
                                                           {"objects", "rowid"},
                                                           {"cursors", "name"},
                                                           {"parts", "id"},
                                                           {"places", "run,node,device"},
                                                           {"incidents", "number"},
                                                           {"journal", "number"},
                                                           {"stirred_nodes", "node"},
                                                           {"attempts", "run,number"}});

}  // namespace inquest
