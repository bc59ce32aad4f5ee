#include "readers/document.h"
#include "store/record_store.h"

// The store's tables of recordings' parts, and of where runs were.
namespace inquest {
namespace {

std::vector<StoredPart> partsOfRows(const JsonArray& rows) {
  std::vector<StoredPart> parts;
  parts.reserve(rows.size());
  for (const Json& row : rows)
    parts.push_back({textAt(row, "id"), textAt(row, "run"), textAt(row, "folder"), textAt(row, "sender"),
                     textAt(row, "recording"), instantInRow(row, "start").value_or(Instant())});
  return parts;
}

}  // namespace

void RecordStore::addPart(const StoredPart& part) {
  database_.run("REPLACE INTO parts (id, run, folder, sender, recording, start) VALUES (?, ?, ?, ?, ?, ?)", part.id,
                part.run, part.folder, part.sender, part.group, part.start);
}

std::optional<StoredPart> RecordStore::part(const std::string& id) {
  const auto parts = partsOfRows(database_.run("SELECT * FROM parts WHERE id = ?", id));
  return parts.empty() ? std::nullopt : std::optional(parts.front());
}

std::vector<StoredPart> RecordStore::partsOf(const std::string& run) {
  return partsOfRows(database_.run("SELECT * FROM parts WHERE run = ? ORDER BY start DESC LIMIT 20000", run));
}

std::vector<StoredPart> RecordStore::partsInGroups(const std::string& group, bool isPrefix) {
  return partsOfRows(
      database_.run("SELECT *, max(start) FROM parts WHERE recording BETWEEN ? AND ? GROUP BY run, recording, sender "
                    "ORDER BY start DESC LIMIT 1000",
                    group, isPrefix ? group + "~" : group));
}

std::vector<StoredPart> RecordStore::ownParts() {
  return partsOfRows(database_.run("SELECT * FROM parts WHERE sender = ''"));
}
void RecordStore::removePart(const std::string& id) { database_.run("DELETE FROM parts WHERE id = ?", id); }

void RecordStore::nameRun(const std::string& id, const std::string& project, const std::string& label,
                          const std::string& recipe) {
  database_.run(
      "UPDATE runs SET project = iif(?1 = '', project, ?1), label = iif(?2 = '', label, ?2), recipe = iif(?3 = '', "
      "recipe, ?3) "
      "WHERE id = ?4",
      project, label, recipe, id);
}

void RecordStore::addPlace(const std::string& run, const std::string& node, const std::string& device) {
  if (!node.empty())
    database_.run("INSERT OR IGNORE INTO places (run, node, device) VALUES (?, ?, ?)", run, node, device);
}

std::pair<int64_t, int64_t> RecordStore::countPlaces(const std::string& run) {
  const Json row =
      database_
          .run("SELECT count(DISTINCT node) AS nodes, count(nullif(device, '')) AS devices FROM places WHERE run = ?",
               run)
          .at(0);
  return {integerAt(row, "nodes").value_or(0), integerAt(row, "devices").value_or(0)};
}

}  // namespace inquest
