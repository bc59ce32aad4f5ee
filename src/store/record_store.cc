#include "store/record_store.h"

#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

// A released migration is never changed. Add another.
constexpr auto kMigrations = std::to_array<std::string_view>({R"sql(
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, cluster TEXT NOT NULL, scheduler TEXT NOT NULL,
  namespace TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, user TEXT NOT NULL, created INTEGER NOT NULL,
  state TEXT NOT NULL, ended INTEGER, revision INTEGER NOT NULL DEFAULT 0, final INTEGER NOT NULL DEFAULT 0,
  announced_revision INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0,
  due INTEGER, stirs INTEGER NOT NULL DEFAULT 0, troubled INTEGER NOT NULL DEFAULT 0,
  logs_wanted INTEGER NOT NULL DEFAULT 0, summary TEXT, volumes TEXT, root TEXT);
CREATE INDEX runs_by_name ON runs (name);
CREATE INDEX runs_by_due ON runs (due, troubled, id) WHERE due IS NOT NULL;
CREATE INDEX runs_by_end ON runs (ended) WHERE ended IS NOT NULL;
CREATE TABLE pods (
  uid TEXT PRIMARY KEY, run TEXT NOT NULL, namespace TEXT NOT NULL, name TEXT NOT NULL, node TEXT NOT NULL,
  program TEXT NOT NULL, created INTEGER, ended INTEGER, gone INTEGER NOT NULL, health_changes TEXT, with_health TEXT, object TEXT NOT NULL);
CREATE INDEX pods_by_run ON pods (run, ended, created);
CREATE INDEX pods_by_name ON pods (name, run);
CREATE INDEX pods_by_node ON pods (node, ended, run);
CREATE INDEX pods_by_program ON pods (program, ended);
CREATE INDEX pods_present ON pods (namespace, uid) WHERE gone = 0;
CREATE TABLE wanted_logs (uid TEXT PRIMARY KEY, state TEXT NOT NULL, urgent INTEGER NOT NULL, taken INTEGER NOT NULL DEFAULT 0);
CREATE INDEX wanted_logs_by_state ON wanted_logs (state, urgent);
CREATE TABLE objects (
  kind TEXT NOT NULL, subject TEXT NOT NULL, uid TEXT NOT NULL, variant TEXT NOT NULL, seen INTEGER NOT NULL, object TEXT,
  UNIQUE (subject, kind, uid, variant));
CREATE INDEX objects_by_kind ON objects (kind, uid, seen);
CREATE TABLE cursors (name TEXT PRIMARY KEY, value TEXT NOT NULL)
)sql",
                                                              R"sql(
ALTER TABLE runs ADD COLUMN project TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN label TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN recipe TEXT NOT NULL DEFAULT '';
CREATE TABLE parts (
  id TEXT PRIMARY KEY, run TEXT NOT NULL, folder TEXT NOT NULL, sender TEXT NOT NULL, recording TEXT NOT NULL, start INTEGER NOT NULL);
CREATE INDEX parts_by_run ON parts (run);
CREATE INDEX parts_by_recording ON parts (recording);
CREATE TABLE places (run TEXT NOT NULL, node TEXT NOT NULL, device TEXT NOT NULL, PRIMARY KEY (run, node, device)) WITHOUT ROWID;
CREATE INDEX places_by_node ON places (node);
CREATE INDEX places_by_device ON places (device) WHERE device != '';
INSERT OR IGNORE INTO places SELECT run, node, '' FROM pods WHERE node != '';
INSERT OR IGNORE INTO places SELECT runs.id, value, '' FROM runs, json_each(runs.root, '$.nodes') WHERE scheduler = 'slurm'
)sql",
                                                              R"sql(
CREATE TABLE incidents (
  number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, opened INTEGER NOT NULL,
  run TEXT NOT NULL, follow_up_run TEXT, node TEXT, device TEXT, state TEXT, due INTEGER, body TEXT NOT NULL);
CREATE INDEX incidents_by_due ON incidents (due) WHERE due IS NOT NULL;
CREATE INDEX incidents_by_run ON incidents (run);
CREATE INDEX incidents_by_follow_up ON incidents (follow_up_run);
CREATE INDEX incidents_by_node ON incidents (node);
CREATE INDEX incidents_by_state ON incidents (state);
CREATE TABLE journal (
  number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, incident TEXT NOT NULL, entry TEXT NOT NULL);
CREATE INDEX journal_by_incident ON journal (incident);
CREATE INDEX journal_by_time ON journal (time)
)sql"});

int numberInRow(const Json& row, std::string_view column) {
  return static_cast<int>(integerAt(row, column).value_or(0));
}

JsonArray listInRow(const Json& row, std::string_view column) {
  const Json list = jsonInRow(row, column);
  return list.is_array() ? list.get_array() : JsonArray();
}

RunRecord runOfRow(const Json& row) {
  return {textAt(row, "id"),
          textAt(row, "cluster"),
          enumNamed<Scheduler>(textAt(row, "scheduler")).value_or(Scheduler::kKubernetes),
          textAt(row, "namespace"),
          textAt(row, "kind"),
          textAt(row, "name"),
          textAt(row, "user"),
          instantInRow(row, "created").value_or(Instant()),
          jsonInRow(row, "root"),
          enumNamed<RunState>(textAt(row, "state")).value_or(RunState::kUnknown),
          instantInRow(row, "ended"),
          numberInRow(row, "revision"),
          numberInRow(row, "final") != 0,
          numberInRow(row, "announced_revision"),
          jsonInRow(row, "summary"),
          listInRow(row, "volumes"),
          static_cast<uint64_t>(integerAt(row, "bytes").value_or(0)),
          integerAt(row, "number").value_or(0),
          integerAt(row, "stirs").value_or(0),
          numberInRow(row, "troubled") != 0,
          textAt(row, "project"),
          textAt(row, "label"),
          textAt(row, "recipe")};
}

StoredPod podOfRow(const Json& row) {
  return {textAt(row, "uid"),
          textAt(row, "run"),
          jsonInRow(row, "object"),
          jsonInRow(row, "with_health"),
          listInRow(row, "health_changes"),
          numberInRow(row, "gone") != 0};
}

StoredObject objectOfRow(const Json& row) {
  return {textAt(row, "kind"),
          textAt(row, "subject"),
          textAt(row, "uid"),
          textAt(row, "variant"),
          instantInRow(row, "seen").value_or(Instant()),
          jsonInRow(row, "object")};
}

std::string idOfRow(const Json& row) { return textAt(row, "id"); }

template <typename Convert>
auto allOf(const JsonArray& rows, Convert convert) {
  std::vector<decltype(convert(Json()))> items;
  for (const Json& row : rows) items.push_back(convert(row));
  return items;
}

template <typename Convert>
auto firstOf(const JsonArray& rows, Convert convert) {
  return rows.empty() ? std::nullopt : std::optional(convert(rows.front()));
}

int64_t countOf(const JsonArray& rows) { return integerAt(rows.at(0), "count").value_or(0); }

}  // namespace

RecordStore::RecordStore(const std::string& path) : database_(path, kMigrations) {
  database_.run("UPDATE wanted_logs SET state = 'wanted' WHERE state = 'taken'");
}

void RecordStore::addRun(const RunRecord& run, std::optional<Instant> due) {
  database_.run(
      "INSERT INTO runs (id, cluster, scheduler, namespace, kind, name, user, created, root, state, due) "
      "SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM runs WHERE id = ?1)",
      run.id, run.cluster, nameOf(run.scheduler), run.space, run.kind, run.name, run.user, run.created, run.root,
      nameOf(run.state), due);
}

std::optional<RunRecord> RecordStore::run(const std::string& id) {
  return firstOf(database_.run("SELECT * FROM runs WHERE id = ?", id), runOfRow);
}

std::vector<RunRecord> RecordStore::runs(const RunQuery& query, size_t limit) {
  // Spelled out where they are set, so that their indexes are used.
  std::string sql = "SELECT * FROM runs WHERE ";
  sql += query.name.empty() ? "?1 = ''" : "name = ?1";
  sql += query.pod.empty() ? " AND ?2 = ''" : " AND id IN (SELECT run FROM pods WHERE name = ?2)";
  sql += query.node.empty() ? " AND ?11 = ''" : " AND id IN (SELECT run FROM places WHERE node = ?11)";
  sql += query.device.empty() ? " AND ?12 = ''"
                              : " AND id IN (SELECT run FROM places WHERE device = ?12 AND device != '')";
  sql +=
      " AND ?3 IN ('', lower(kind), lower(kind) || 's') AND ?4 IN ('', namespace) AND ?5 IN ('', user)"
      " AND ?6 IN ('', scheduler) AND ?7 IN ('', state) AND (?8 IS NULL OR ended IS NULL OR ended >= ?8)"
      " AND (?13 IS NULL OR created <= ?13) AND ?14 IN ('', project) AND ?15 IN ('', recipe)"
      " AND (?16 = '' OR ?16 IN (summary ->> '$.verdict.cause', summary ->> '$.verdict.domain'))"
      " AND (?17 = '' OR instr(lower(printf('%s %s %s %s %s %s %s', id, name, label, project, user, namespace,"
      " summary ->> '$.verdict.title')), ?17)) AND number < ?9 ORDER BY number DESC LIMIT ?10";
  return allOf(database_.run(sql, query.name, query.pod, query.kind, query.space, query.user, query.scheduler,
                             query.state, query.since, query.belowNumber, limit, query.node, query.device, query.until,
                             query.project, query.recipe, query.cause, lowerCased(query.text)),
               runOfRow);
}

void RecordStore::noteWork(const std::string& run, const std::string& work) {
  putObject({"Work", run, work, {}, {}, {}});
}

std::string RecordStore::nextRunOfSameWork(const RunRecord& run, Instant after) {
  return firstOf(
             database_.run("SELECT id FROM runs WHERE id IN (SELECT subject FROM objects WHERE kind = 'Work' AND uid IN"
                           " (SELECT uid FROM objects WHERE subject = ?1 AND kind = 'Work' UNION SELECT ?1)"
                           " UNION SELECT id FROM runs WHERE name = ?2 AND kind = ?3 AND scheduler = 'kubernetes')"
                           " AND id != ?1 AND namespace = ?4 AND user = ?5 AND created >= ?6 ORDER BY created LIMIT 1",
                           run.id, run.name, run.kind, run.space, run.user,
                           Instant(std::chrono::floor<std::chrono::seconds>(after))),
             idOfRow)
      .value_or("");
}

void RecordStore::setRoot(const std::string& id, const Json& root) {
  database_.run("UPDATE runs SET root = ? WHERE id = ?", root, id);
}

void RecordStore::stir(const std::string& id, Instant due, bool isTrouble) {
  database_.run(
      "UPDATE runs SET due = min(coalesce(due, ?1), ?1), stirs = stirs + 1, troubled = troubled OR ?2 WHERE id = ?3",
      due, isTrouble, id);
}

std::vector<std::string> RecordStore::dueRuns(Instant now, size_t limit) {
  return allOf(database_.run("SELECT id FROM runs WHERE due <= ? ORDER BY troubled DESC, due LIMIT ?", now, limit),
               idOfRow);
}

void RecordStore::settle(const RunRecord& run, std::optional<Instant> nextDue) {
  database_.run(
      "UPDATE runs SET state = ?1, ended = ?2, revision = ?3, final = ?4, announced_revision = ?5, summary = ?6, "
      "volumes = ?7,"
      " bytes = ?8, due = iif(stirs = ?9, ?10, due), troubled = troubled AND stirs != ?9 WHERE id = ?11",
      nameOf(run.state), run.ended, run.revision, run.isFinal, run.announcedRevision, run.summary, run.volumes,
      run.bytes, run.stirs, nextDue, run.id);
}

void RecordStore::postpone(const std::string& id, Instant due) {
  database_.run("UPDATE runs SET due = ? WHERE id = ?", due, id);
}

std::vector<std::string> RecordStore::runsOnNode(const std::string& node, Instant since) {
  return allOf(database_.run("SELECT DISTINCT run AS id FROM pods WHERE node = ? AND (ended IS NULL OR ended >= ?)",
                             node, since),
               idOfRow);
}

std::map<std::string, int64_t> RecordStore::countRunsByState() {
  std::map<std::string, int64_t> counts;
  for (const Json& row : database_.run("SELECT state, count(*) AS count FROM runs GROUP BY state"))
    counts[textAt(row, "state")] = integerAt(row, "count").value_or(0);
  return counts;
}

void RecordStore::putPod(const StoredPod& pod, std::optional<Instant> ended, const std::string& program) {
  database_.run(
      "REPLACE INTO pods (uid, run, namespace, name, node, program, created, ended, gone, health_changes, with_health, "
      "object) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      pod.uid, pod.run, textAt(pod.pod, "metadata.namespace"), textAt(pod.pod, "metadata.name"),
      textAt(pod.pod, "spec.nodeName"), program, instantAt(pod.pod, "metadata.creationTimestamp"), ended, pod.isGone,
      pod.healthChanges, pod.withHealth, pod.pod);
  addPlace(pod.run, textAt(pod.pod, "spec.nodeName"), {});
  database_.run("UPDATE runs SET recipe = 'v1-' || substr(?, 1, 12) WHERE id = ? AND recipe = ''", program, pod.run);
}

std::optional<StoredPod> RecordStore::pod(const std::string& uid) {
  return firstOf(database_.run("SELECT * FROM pods WHERE uid = ?", uid), podOfRow);
}

std::vector<StoredPod> RecordStore::podsOf(const std::string& run) {
  // Those that had ended long before the newest was made are of attempts that no longer count.
  return allOf(database_.run("SELECT * FROM pods WHERE run = ?1 AND (ended IS NULL OR ended > (SELECT max(created) "
                             "FROM pods WHERE run = ?1) - ?2) "
                             "ORDER BY created DESC LIMIT 20000",
                             run, Duration(std::chrono::hours(1)).count()),
               podOfRow);
}

std::vector<std::string> RecordStore::presentPods(const std::string& space) {
  return allOf(database_.run("SELECT uid AS id FROM pods WHERE gone = 0 AND ? IN ('', namespace)", space), idOfRow);
}

int64_t RecordStore::countPresentPods() {
  return countOf(database_.run("SELECT count(*) AS count FROM pods WHERE gone = 0"));
}

int64_t RecordStore::countPodsOf(const std::string& run, Instant endedSince) {
  return countOf(database_.run("SELECT count(*) AS count FROM pods WHERE run = ? AND (ended IS NULL OR ended > ?)", run,
                               endedSince));
}

std::vector<StoredPod> RecordStore::earlierPods(const StoredPod& pod, const std::string& program, Instant before) {
  const auto last =
      firstOf(database_.run("SELECT run AS id FROM pods WHERE program = ? AND namespace = ? AND run != ? AND node != ''"
                            " AND ended <= ? ORDER BY ended DESC LIMIT 1",
                            program, textAt(pod.pod, "metadata.namespace"), pod.run, before),
              idOfRow);
  return last ? podsOf(*last) : std::vector<StoredPod>();
}

void RecordStore::wantLogs(const StoredPod& pod, Instant now) {
  database_.run(
      "INSERT INTO wanted_logs (uid, state, urgent) VALUES (?, 'wanted', 1) ON CONFLICT DO UPDATE SET state = "
      "'wanted', urgent = 1",
      pod.uid);
  if (database_
          .run("UPDATE runs SET logs_wanted = ? WHERE id = ? AND logs_wanted < ? RETURNING id", now, pod.run,
               now - std::chrono::minutes(2))
          .empty())
    return;
  database_.run(
      "INSERT INTO wanted_logs (uid, state, urgent) SELECT uid, 'wanted', 0 FROM pods WHERE run = ? AND ended IS NULL "
      "ON CONFLICT DO UPDATE SET state = 'wanted', urgent = 0 WHERE state = 'saved'",
      pod.run);
}

std::optional<StoredPod> RecordStore::takeWantedLogs(Instant now) {
  const auto uid = firstOf(
      database_.run("UPDATE wanted_logs SET state = 'taken', taken = ? WHERE uid = (SELECT uid FROM wanted_logs "
                    "WHERE state = 'wanted' ORDER BY urgent DESC LIMIT 1) RETURNING uid AS id",
                    now),
      idOfRow);
  return uid ? pod(*uid) : std::nullopt;
}

void RecordStore::markLogsSaved(const std::string& uid) {
  database_.run("UPDATE wanted_logs SET state = 'saved' WHERE uid = ? AND state = 'taken'", uid);
}

void RecordStore::putObject(const StoredObject& object) {
  database_.run(
      "INSERT INTO objects (kind, subject, uid, variant, seen, object) VALUES (?, ?, ?, ?, ?, ?) "
      "ON CONFLICT DO UPDATE SET object = excluded.object, seen = iif(variant = '', excluded.seen, seen)",
      object.kind, object.subject, object.uid, object.variant, object.seen, object.object);
}

std::vector<StoredObject> RecordStore::objects(const std::string& kind, const std::string& subject) {
  return allOf(
      database_.run("SELECT * FROM objects WHERE subject = ? AND kind = ? ORDER BY seen, rowid", subject, kind),
      objectOfRow);
}

std::vector<StoredObject> RecordStore::standingObjects(const std::string& kind) {
  return allOf(
      database_.run(
          "SELECT * FROM (SELECT *, max(seen) FROM objects WHERE kind = ? GROUP BY uid) WHERE object IS NOT NULL",
          kind),
      objectOfRow);
}

std::string RecordStore::cursor(const std::string& name) {
  return firstOf(database_.run("SELECT value AS id FROM cursors WHERE name = ?", name), idOfRow).value_or("");
}

void RecordStore::setCursor(const std::string& name, const std::string& value) {
  database_.run("REPLACE INTO cursors (name, value) VALUES (?, ?)", name, value);
}

std::vector<RunRecord> RecordStore::endedRuns(size_t limit) {
  return allOf(database_.run("SELECT * FROM runs WHERE ended IS NOT NULL AND due IS NULL AND id NOT IN (SELECT run "
                             "FROM parts WHERE sender = '') ORDER BY ended LIMIT ?",
                             limit),
               runOfRow);
}

void RecordStore::removeRun(const std::string& id) {
  transact([&] {
    database_.run(
        "DELETE FROM objects WHERE subject IN (SELECT uid FROM pods WHERE run = ?1 UNION SELECT ?1 "
        "UNION SELECT uid FROM objects WHERE subject = ?1 AND kind = 'Owner')",
        id);
    database_.run("DELETE FROM wanted_logs WHERE uid IN (SELECT uid FROM pods WHERE run = ?)", id);
    database_.run("DELETE FROM pods WHERE run = ?", id);
    database_.run("DELETE FROM parts WHERE run = ?", id);
    database_.run("DELETE FROM places WHERE run = ?", id);
    database_.run("DELETE FROM runs WHERE id = ?", id);
  });
}

void RecordStore::pruneObjects(Instant now, Duration keep, Duration keepReports) {
  // The watches are not in step, so these wait a while for their pod.
  database_.run(
      "DELETE FROM objects WHERE kind IN ('Event', 'ResourceClaim', 'Allocation') AND seen < ? AND subject NOT LIKE "
      "'%/%'"
      " AND subject NOT IN (SELECT uid FROM pods) AND subject NOT IN (SELECT uid FROM objects WHERE kind = 'Owner')",
      now - std::chrono::hours(2));
  database_.run(
      "DELETE FROM objects WHERE kind IN ('Event', 'ResourceClaim', 'Look') AND subject LIKE '%/%' AND seen < ?",
      now - keepReports);
  database_.run(
      "DELETE FROM objects WHERE kind IN ('Node', 'NodeState', 'ResourceSlice') AND seen < ?1 AND (object IS NULL OR "
      "EXISTS ("
      "SELECT 1 FROM objects AS later WHERE later.kind = objects.kind AND later.uid = objects.uid AND later.seen > "
      "objects.seen AND later.seen < ?1))",
      now - keep);
  database_.run("DELETE FROM pods WHERE gone = 1 AND ended < ? AND run IN (SELECT id FROM runs WHERE ended IS NULL)",
                now - keep);
  database_.run("DELETE FROM wanted_logs WHERE state != 'wanted' AND taken < ?", now - std::chrono::hours(1));
  database_.run("PRAGMA incremental_vacuum");
}

uint64_t RecordStore::ownBytes() {
  return static_cast<uint64_t>(
      countOf(database_.run("SELECT (page_count - freelist_count) * page_size AS count FROM pragma_page_count, "
                            "pragma_freelist_count, pragma_page_size")));
}

uint64_t RecordStore::bytes() {
  return ownBytes() +
         static_cast<uint64_t>(countOf(database_.run("SELECT coalesce(sum(bytes), 0) AS count FROM runs")));
}

}  // namespace inquest
