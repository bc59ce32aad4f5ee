#include "polyaxon/run_attempts.h"

#include "base/text.h"
#include "readers/document.h"

namespace inquest {

std::vector<PolyaxonAttempt> attemptsInConditions(const JsonArray& conditions) {
  std::vector<PolyaxonAttempt> attempts(1);
  for (const Json& condition : conditions) {
    if (isOneOf(textAt(condition, "type"), {"resuming", "retrying"}) && !attempts.back().conditions.empty()) {
      const Instant from = instantAt(condition, "last_transition_time").value_or(attempts.back().from);
      attempts.back().to = from;
      attempts.push_back({.number = static_cast<int>(attempts.size()), .from = from});
    }
    attempts.back().conditions.push_back(condition);
  }
  return attempts;
}

}  // namespace inquest
