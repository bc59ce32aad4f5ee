#include "store/incident_store.h"

#include "readers/document.h"
#include "store/incident_json.h"
#include "store/state_json.h"

namespace inquest {
namespace {

Incident incidentOfRow(const Json& row) {
  Incident incident = storedIncidentOf(jsonInRow(row, "body"));
  incident.number = integerAt(row, "number").value_or(0);
  return incident;
}

template <typename Enum>
std::string nameOrNothing(const std::optional<Enum>& value) {
  return value ? std::string(nameOf(*value)) : "";
}

}  // namespace

bool IncidentStore::open(const Incident& incident) {
  bool isNew = false;
  database_.transact(
      [&] {
        isNew = database_.run("SELECT 1 FROM incidents WHERE id = ?", incident.id).empty();
        if (!isNew) return;
        database_.run("INSERT INTO incidents (id, kind, opened, run, body) VALUES (?, ?, ?, ?, ?)", incident.id,
                      nameOf(incident.kind), incident.opened, incident.run, storedIncidentJson(incident));
        change(incident.id, [](Incident& opened) { opened.due = opened.due.value_or(opened.opened); });
      },
      /*isDurable=*/true);
  return isNew;
}

std::optional<Incident> IncidentStore::find(const std::string& id) {
  const JsonArray rows = database_.run("SELECT number, body FROM incidents WHERE id = ?", id);
  return rows.empty() ? std::nullopt : std::optional(incidentOfRow(rows.front()));
}

std::vector<Incident> IncidentStore::list(const IncidentQuery& query, size_t limit) {
  // A test that is left out, and not merely always true, lets an index serve.
  const auto test = [](std::string_view column, int place, const std::string& value) {
    return (value.empty() ? " AND '' = ?" : " AND " + std::string(column) + " = ?") + std::to_string(place);
  };
  const std::string kind = nameOrNothing(query.kind);
  const std::string state = nameOrNothing(query.state);
  const std::string sql = "SELECT number, body FROM incidents WHERE number < ?1 AND opened >= ?2" +
                          test("run", 3, query.run) + test("follow_up_run", 4, query.followUpRun) +
                          test("node", 5, query.node) + test("device", 6, query.device) + test("kind", 7, kind) +
                          test("state", 8, state) + " ORDER BY number DESC LIMIT ?9";
  std::vector<Incident> incidents;
  for (const Json& row :
       database_.run(sql, query.belowNumber, query.since.value_or(Instant()), query.run, query.followUpRun, query.node,
                     query.device, kind, state, static_cast<int64_t>(limit)))
    incidents.push_back(incidentOfRow(row));
  return incidents;
}

std::vector<std::string> IncidentStore::due(Instant now, bool ofCapacity, size_t limit) {
  std::vector<std::string> ids;
  for (const Json& row : database_.run(
           "SELECT id FROM incidents WHERE due <= ? AND (kind IN ('fault', 'release')) = (? = 1) ORDER BY due LIMIT ?",
           now, int64_t{ofCapacity ? 1 : 0}, static_cast<int64_t>(limit)))
    ids.push_back(textAt(row, "id"));
  return ids;
}

std::optional<Incident> IncidentStore::change(const std::string& id, const std::function<void(Incident&)>& edit) {
  std::optional<Incident> incident;
  database_.transact(
      [&] {
        incident = find(id);
        if (!incident) return;
        edit(*incident);
        database_.run(
            "UPDATE incidents SET state = ?, due = ?, follow_up_run = ?, node = ?, device = ?, body = ? WHERE id = ?",
            nameOf(incident->state), incident->due, incident->followUpRun, incident->node, incident->device,
            storedIncidentJson(*incident), id);
      },
      /*isDurable=*/true);
  return incident;
}

void IncidentStore::note(const JournalEntry& entry) {
  database_.transact(
      [&] {
        database_.run("INSERT INTO journal (time, incident, entry) VALUES (?, ?, ?)", entry.time, entry.incident,
                      journalEntryAsJson(entry));
      },
      /*isDurable=*/true);
}

std::vector<NumberedEntry> IncidentStore::journal(const std::string& incident, Instant since, int64_t belowNumber,
                                                  size_t limit) {
  const std::string sql = std::string("SELECT number, entry FROM journal WHERE time >= ? AND number < ? AND ") +
                          (incident.empty() ? "''" : "incident") + " = ? ORDER BY number DESC LIMIT ?";
  std::vector<NumberedEntry> entries;
  for (const Json& row : database_.run(sql, since, belowNumber, incident, static_cast<int64_t>(limit))) {
    if (auto entry = journalEntryOf(jsonInRow(row, "entry")))
      entries.push_back({integerAt(row, "number").value_or(0), std::move(*entry)});
  }
  return entries;
}

std::map<std::string, int64_t> IncidentStore::countByState() {
  std::map<std::string, int64_t> counts;
  for (const Json& row : database_.run("SELECT state, count(*) AS count FROM incidents GROUP BY state"))
    counts[textAt(row, "state")] = integerAt(row, "count").value_or(0);
  return counts;
}

void IncidentStore::prune(Instant before) {
  // A run that is kept keeps its incidents, or they would be opened again.
  database_.run(
      "DELETE FROM incidents WHERE opened < ? AND due IS NULL AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = "
      "incidents.run)",
      before);
  database_.run(
      "DELETE FROM journal WHERE time < ? AND NOT EXISTS (SELECT 1 FROM incidents WHERE id = journal.incident)",
      before);
}

}  // namespace inquest
