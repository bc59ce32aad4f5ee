#include "readers/document.h"
#include "store/record_store.h"

// The store's table of the cluster's objects and their revisions.
namespace inquest {
namespace {

std::vector<StoredObject> objectsOfRows(JsonArray rows) {
  std::vector<StoredObject> objects;
  objects.reserve(rows.size());
  for (Json& row : rows) {
    objects.push_back({textAt(row, "kind"), textAt(row, "subject"), textAt(row, "uid"), textAt(row, "variant"),
                       instantInRow(row, "seen").value_or(Instant()), jsonInRow(row, "object")});
    row = nullptr;
  }
  return objects;
}

}  // namespace

void RecordStore::putObject(const StoredObject& object) {
  database_.run(
      "INSERT INTO objects (kind, subject, uid, variant, seen, object) VALUES (?, ?, ?, ?, ?, ?) "
      "ON CONFLICT (subject, kind, uid, variant) DO UPDATE SET object = excluded.object, seen = CASE WHEN "
      "excluded.variant = '' THEN excluded.seen ELSE objects.seen END",
      object.kind, object.subject, object.uid, object.variant, object.seen, object.object);
}

std::vector<StoredObject> RecordStore::objects(const std::string& kind, const std::string& subject) {
  return objectsOfRows(
      database_.run("SELECT * FROM objects WHERE subject = ? AND kind = ? ORDER BY seen, rowid", subject, kind));
}

std::vector<StoredObject> RecordStore::latestObjects(const std::string& kind, const std::string& subject, size_t limit,
                                                     Instant until) {
  return objectsOfRows(database_.run(
      "SELECT * FROM objects WHERE rowid IN (SELECT rowid FROM objects WHERE subject = ? AND kind = ? AND seen <= ?"
      " ORDER BY seen DESC, rowid DESC LIMIT ?) ORDER BY seen, rowid",
      subject, kind, until, limit));
}

std::vector<StoredObject> RecordStore::revisionsBetween(const std::string& kind, const std::string& subject,
                                                        Instant from, Instant until) {
  return objectsOfRows(database_.run(
      "SELECT * FROM objects WHERE rowid IN (SELECT own FROM (SELECT rowid AS own, seen, row_number() OVER ("
      "PARTITION BY uid ORDER BY seen > ?3, CASE WHEN seen > ?3 THEN seen ELSE -seen END,"
      " CASE WHEN seen > ?3 THEN rowid ELSE -rowid END) AS place FROM objects WHERE subject = ?1 AND kind = ?2)"
      " AS ranked WHERE place = 1 OR (seen > ?3 AND seen <= ?4)) ORDER BY seen, rowid",
      subject, kind, from, until));
}

std::vector<StoredObject> RecordStore::standingObjects(const std::string& kind) {
  return objectsOfRows(database_.run(
      "SELECT * FROM objects WHERE rowid IN (SELECT own FROM (SELECT rowid AS own, row_number() OVER (PARTITION BY uid"
      " ORDER BY seen DESC, rowid DESC) AS place FROM objects WHERE kind = ?) AS ranked WHERE place = 1)"
      " AND object IS NOT NULL ORDER BY uid",
      kind));
}

}  // namespace inquest
