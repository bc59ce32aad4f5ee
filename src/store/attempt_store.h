#pragma once

#include <map>

#include "model/fleet.h"
#include "store/sql/database.h"

namespace inquest {

/// How each attempt ended, and where. They are small, and so outlast their runs.
class AttemptStore {
 public:
  explicit AttemptStore(Database& database) : database_(database) {}

  /// In place of the one of that run and number.
  void put(const PastAttempt& attempt);
  /// By their numbers.
  std::vector<PastAttempt> ofRun(const std::string& run);
  /// Those that ended since then, the latest first.
  std::vector<PastAttempt> since(Instant from, size_t limit);
  /// The failures before this one that share its recipe or the node that it blames.
  std::vector<PastAttempt> failuresAkinTo(const PastAttempt& failure, Duration window);
  /// By cause, which is empty where nobody has read the evidence.
  std::map<std::string, int64_t> countFailures(Instant from);
  void prune(Instant before);

 private:
  Database& database_;
};

}  // namespace inquest
