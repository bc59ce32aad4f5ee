#include "store/record_store.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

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
          textAt(row, "recipe"),
          integerAt(row, "asks").value_or(0),
          integerAt(row, "answered_asks").value_or(0)};
}

StoredPod podOfRow(const Json& row) {
  return {textAt(row, "uid"),
          textAt(row, "run"),
          jsonInRow(row, "object"),
          jsonInRow(row, "with_health"),
          listInRow(row, "health_changes"),
          numberInRow(row, "gone") != 0};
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

/// For LIKE, which should find the text anywhere.
std::string patternAround(std::string_view text) {
  std::string pattern = "%";
  for (const char c : text) pattern.append(c == '%' || c == '_' || c == '!' ? "!" : "").push_back(toLower(c));
  return pattern + "%";
}

}  // namespace

void RecordStore::addRun(const RunRecord& run, std::optional<Instant> due) {
  database_.run(
      R"(INSERT INTO runs (id, cluster, scheduler, namespace, kind, name, "user", created, root, state, due) )"
      "SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM runs WHERE id = ?1) ON CONFLICT DO "
      "NOTHING",
      run.id, run.cluster, nameOf(run.scheduler), run.space, run.kind, run.name, run.user, run.created, run.root,
      nameOf(run.state), due);
}

std::optional<RunRecord> RecordStore::run(const std::string& id) {
  return firstOf(database_.run("SELECT * FROM runs WHERE id = ?", id), runOfRow);
}

std::vector<RunRecord> RecordStore::runs(const RunQuery& query, size_t limit) {
  std::string sql = "SELECT * FROM runs WHERE number < ? AND number >= ?";
  std::vector<SqlValue> values = {query.belowNumber, query.leastNumber};
  const auto require = [&](bool isAsked, std::string_view test, const SqlValue& value) {
    if (!isAsked) return;
    sql.append(" AND ").append(test);
    values.push_back(value);
  };
  const auto match = [&](std::string_view test, const std::string& text) { require(!text.empty(), test, text); };
  match("name = ?", query.name);
  match("id IN (SELECT run FROM pods WHERE name = ?)", query.pod);
  match("id IN (SELECT run FROM places WHERE node = ?)", query.node);
  match("id IN (SELECT run FROM places WHERE device = ? AND device != '')", query.device);
  match("? IN (lower(kind), lower(kind) || 's')", query.kind);
  match("scheduler = ?", query.scheduler);
  // With a name or a place, their index is the one to use, and joining a text keeps the others out.
  const std::string_view equals = (query.name + query.pod + query.node + query.device).empty() ? "= ?" : "|| '' = ?";
  for (const auto& [column, text] :
       {std::pair("namespace", query.space), std::pair(R"("user")", query.user), std::pair("state", query.state),
        std::pair("project", query.project), std::pair("recipe", query.recipe),
        std::pair(enumNamed<Domain>(query.cause) ? "domain" : "cause", query.cause)})
    match(fmt::format("{} {}", column, equals), text);
  require(query.since.has_value(), "coalesce(ended >= ?, TRUE)", query.since);
  require(query.until.has_value(), "created <= ?", query.until);
  require(
      !query.text.empty(),
      R"(lower(id || ' ' || name || ' ' || label || ' ' || project || ' ' || "user" || ' ' || namespace || ' ' || title) LIKE ? ESCAPE '!')",
      patternAround(query.text));
  values.emplace_back(limit);
  return allOf(database_.runBound(sql + " ORDER BY number DESC LIMIT ?", values), runOfRow);
}

std::pair<int64_t, int64_t> RecordStore::rangeOfNumbers() {
  return {countOf(database_.run("SELECT min(number) AS count FROM runs")),
          countOf(database_.run("SELECT max(number) AS count FROM runs"))};
}

void RecordStore::noteWork(const std::string& run, const std::string& work) {
  putObject({"Work", run, work, {}, {}, {}});
}

std::string RecordStore::nextRunOfSameWork(const RunRecord& run, Instant after) {
  return firstOf(
             database_.run("SELECT id FROM runs WHERE id IN (SELECT subject FROM objects WHERE kind = 'Work' AND uid IN"
                           " (SELECT uid FROM objects WHERE subject = ?1 AND kind = 'Work' UNION SELECT ?1)"
                           " UNION SELECT id FROM runs WHERE name = ?2 AND kind = ?3 AND scheduler = 'kubernetes')"
                           " AND id != ?1 AND namespace || '' = ?4 AND \"user\" || '' = ?5 AND created >= ?6 ORDER BY "
                           "created LIMIT 1",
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
      "UPDATE runs SET due = CASE WHEN due < ?1 THEN due ELSE ?1 END, stirs = stirs + 1, troubled = troubled | ?2 "
      "WHERE id = ?3",
      due, isTrouble, id);
}

int64_t RecordStore::ask(const std::string& id, Instant now) {
  const JsonArray rows = database_.run(
      "UPDATE runs SET due = CASE WHEN due < ?1 THEN due ELSE ?1 END, stirs = stirs + 1, asks = asks + 1 WHERE id = ?2 "
      "RETURNING asks AS count",
      now, id);
  return rows.empty() ? 0 : countOf(rows);
}

std::vector<std::string> RecordStore::dueRuns(Instant now, size_t limit) {
  return allOf(
      database_.run("SELECT id FROM runs WHERE due <= ? ORDER BY asks > answered_asks DESC, troubled DESC, due LIMIT ?",
                    now, limit),
      idOfRow);
}

std::optional<Instant> RecordStore::earliestDue() {
  return instantInRow(database_.run("SELECT min(due) AS due FROM runs WHERE due IS NOT NULL").at(0), "due");
}

void RecordStore::settle(const RunRecord& run, std::optional<Instant> nextDue) {
  database_.run(
      "UPDATE runs SET state = ?1, ended = ?2, revision = ?3, final = ?4, announced_revision = ?5, summary = ?6, "
      "volumes = ?7, bytes = ?8,"
      " due = CASE WHEN stirs = ?9 THEN ?10 ELSE due END, troubled = CASE WHEN stirs = ?9 THEN 0 ELSE troubled END,"
      " cause = ?11, domain = ?12, title = ?13, answered_asks = ?14 WHERE id = ?15",
      nameOf(run.state), run.ended, run.revision, run.isFinal, run.announcedRevision, run.summary, run.volumes,
      run.bytes, run.stirs, nextDue, textAt(run.summary, "verdict.cause"), textAt(run.summary, "verdict.domain"),
      textAt(run.summary, "verdict.title"), run.asks, run.id);
}

void RecordStore::postpone(const std::string& id, Instant due) {
  database_.run("UPDATE runs SET due = ? WHERE id = ?", due, id);
}

std::vector<std::string> RecordStore::runsOnNode(const std::string& node, Instant since) {
  return allOf(database_.run("SELECT DISTINCT run AS id FROM pods WHERE node = ? AND (ended IS NULL OR ended >= ?)",
                             node, since),
               idOfRow);
}

void RecordStore::stirNode(const std::string& node) {
  database_.run("INSERT INTO stirred_nodes (node) VALUES (?) ON CONFLICT DO NOTHING", node);
}

std::vector<std::string> RecordStore::takeStirredNodes() {
  if (database_.run("SELECT 1 FROM stirred_nodes LIMIT 1").empty()) return {};
  return allOf(database_.run("DELETE FROM stirred_nodes RETURNING node AS id"), idOfRow);
}

std::map<std::string, int64_t> RecordStore::countRunsByState() {
  std::map<std::string, int64_t> counts;
  for (const Json& row : database_.run("SELECT state, count(*) AS count FROM runs GROUP BY state"))
    counts[textAt(row, "state")] = integerAt(row, "count").value_or(0);
  return counts;
}

void RecordStore::putPod(const StoredPod& pod, std::optional<Instant> ended, const std::string& program) {
  database_.run(
      "INSERT INTO pods (uid, run, namespace, name, node, program, created, ended, gone, health_changes, with_health, "
      "object)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (uid) DO UPDATE SET run = ?2, namespace = ?3, name = "
      "?4, node = ?5,"
      " program = ?6, created = ?7, ended = ?8, gone = ?9, health_changes = ?10, with_health = ?11, object = ?12",
      pod.uid, pod.run, textAt(pod.pod, "metadata.namespace"), textAt(pod.pod, "metadata.name"),
      textAt(pod.pod, "spec.nodeName"), program, instantAt(pod.pod, "metadata.creationTimestamp"), ended, pod.isGone,
      pod.healthChanges, pod.withHealth, pod.pod);
  addPlace(pod.run, textAt(pod.pod, "spec.nodeName"), {});
  database_.run("UPDATE runs SET recipe = ? WHERE id = ? AND recipe || '' = ''", "v1-" + program.substr(0, 12),
                pod.run);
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
      "INSERT INTO wanted_logs (uid, state, urgent) VALUES (?, 'wanted', 1) ON CONFLICT (uid) DO UPDATE SET state = "
      "'wanted', urgent = 1",
      pod.uid);
  if (database_
          .run("UPDATE runs SET logs_wanted = ? WHERE id = ? AND logs_wanted < ? RETURNING id", now, pod.run,
               now - std::chrono::minutes(2))
          .empty())
    return;
  database_.run(
      "INSERT INTO wanted_logs (uid, state, urgent) SELECT uid, 'wanted', 0 FROM pods WHERE run = ? AND ended IS NULL "
      "ON CONFLICT (uid) DO UPDATE SET state = 'wanted', urgent = 0 WHERE wanted_logs.state = 'saved'",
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

void RecordStore::wantTakenLogsAgain() {
  database_.run("UPDATE wanted_logs SET state = 'wanted' WHERE state = 'taken'");
}

void RecordStore::markLogsSaved(const std::string& uid) {
  database_.run("UPDATE wanted_logs SET state = 'saved' WHERE uid = ? AND state = 'taken'", uid);
}

std::string RecordStore::cursor(const std::string& name) {
  return firstOf(database_.run("SELECT value AS id FROM cursors WHERE name = ?", name), idOfRow).value_or("");
}

void RecordStore::setCursor(const std::string& name, const std::string& value) {
  database_.run(
      "INSERT INTO cursors (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name,
      value);
}

std::vector<RunRecord> RecordStore::endedRuns(size_t limit) {
  return allOf(database_.run("SELECT * FROM runs WHERE ended IS NOT NULL AND due IS NULL AND NOT EXISTS (SELECT 1 FROM "
                             "parts WHERE run = runs.id AND sender = '') ORDER BY ended LIMIT ?",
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
      " AND NOT EXISTS (SELECT 1 FROM pods WHERE pods.uid = objects.subject) AND NOT EXISTS (SELECT 1 FROM objects AS "
      "owners WHERE owners.kind = 'Owner' AND owners.uid = objects.subject)",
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
  database_.shrink();
}

uint64_t RecordStore::bytesOfRuns() {
  return static_cast<uint64_t>(countOf(database_.run("SELECT CAST(sum(bytes) AS BIGINT) AS count FROM runs")));
}

}  // namespace inquest
