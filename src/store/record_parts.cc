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
                     textAt(row, "recording"), instantInRow(row, "start").value_or(Instant()),
                     static_cast<size_t>(integerAt(row, "exported_chunks").value_or(0)),
                     integerAt(row, "series_moved") == 1});
  return parts;
}

}  // namespace

void RecordStore::addPart(const StoredPart& part) {
  database_.run(
      "INSERT INTO parts (id, run, folder, sender, recording, start) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
      part.id, part.run, part.folder, part.sender, part.group, part.start);
}

std::optional<StoredPart> RecordStore::part(const std::string& id) {
  const auto parts = partsOfRows(database_.run("SELECT * FROM parts WHERE id = ?", id));
  return parts.empty() ? std::nullopt : std::optional(parts.front());
}

std::vector<StoredPart> RecordStore::partsOf(const std::string& run) {
  return partsOfRows(database_.run("SELECT * FROM parts WHERE run = ? ORDER BY start DESC LIMIT 20000", run));
}

std::vector<StoredPart> RecordStore::partsInGroups(const std::string& group, bool isPrefix) {
  return partsOfRows(database_.run(
      "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY run, recording, sender ORDER BY start DESC) AS place "
      "FROM parts WHERE recording BETWEEN ? AND ?) AS ranked WHERE place = 1 ORDER BY start DESC LIMIT 1000",
      group, isPrefix ? group + "~" : group));
}

std::vector<StoredPart> RecordStore::ownParts() {
  return partsOfRows(database_.run("SELECT * FROM parts WHERE sender = ''"));
}
void RecordStore::removePart(const std::string& id) { database_.run("DELETE FROM parts WHERE id = ?", id); }

std::vector<StoredPart> RecordStore::partsWithSeriesDue(Instant now, size_t limit) {
  return partsOfRows(
      database_.run("SELECT * FROM parts WHERE series_due <= ? ORDER BY series_due LIMIT ?", now, limit));
}

void RecordStore::settleSeries(const StoredPart& part, std::optional<Instant> nextDue) {
  database_.run("UPDATE parts SET exported_chunks = ?, series_moved = ?, series_due = ? WHERE id = ?",
                part.exportedChunks, part.hasMovedSeries, nextDue, part.id);
}

void RecordStore::nameRun(const std::string& id, const std::string& project, const std::string& label,
                          const std::string& recipe) {
  database_.run(
      "UPDATE runs SET project = coalesce(nullif(?, ''), project), label = coalesce(nullif(?, ''), label), recipe = "
      "coalesce(nullif(?, ''), recipe) WHERE id = ?",
      project, label, recipe, id);
}

void RecordStore::addPlace(const std::string& run, const std::string& node, const std::string& device) {
  if (!node.empty())
    database_.run("INSERT INTO places (run, node, device) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", run, node, device);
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
