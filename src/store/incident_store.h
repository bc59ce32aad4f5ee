#pragma once

#include <optional>
#include <vector>

#include "model/incident.h"
#include "store/sql/database.h"

namespace inquest {

/// Empty fields match any.
struct IncidentQuery {
  std::string run;
  std::string followUpRun;
  std::string node;
  std::string device;
  std::optional<IncidentKind> kind;
  std::optional<IncidentState> state;
  std::optional<Instant> since;
  int64_t belowNumber = INT64_MAX;
};

struct NumberedEntry {
  int64_t number = 0;
  JournalEntry entry;
};

/// The server's incidents and its journal, in the database of its records. Every change outlasts a loss of power.
class IncidentStore {
 public:
  explicit IncidentStore(Database& database) : database_(database) {}

  /// False if its id is known.
  bool open(const Incident& incident);
  std::optional<Incident> find(const std::string& id);
  /// The latest first.
  std::vector<Incident> list(const IncidentQuery& query, size_t limit);
  /// Either those of faults and releases, or the others.
  std::vector<std::string> due(Instant now, bool ofCapacity, size_t limit);
  /// Reads, changes and writes it as one. Nothing if it is gone.
  std::optional<Incident> change(const std::string& id, const std::function<void(Incident&)>& edit);

  void note(const JournalEntry& entry);
  /// The latest first. An empty `incident` matches any.
  std::vector<NumberedEntry> journal(const std::string& incident, Instant since, int64_t belowNumber, size_t limit);

  std::map<std::string, int64_t> countByState();
  /// Those that are at rest.
  void prune(Instant before);

 private:
  Database& database_;
};

}  // namespace inquest
