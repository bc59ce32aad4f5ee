#include "diagnosis/event.h"

#include "base/text.h"
#include "rules/rule_set.h"

namespace inquest {

// A site can give the rule a pattern, whose match is no exception.
bool Event::isUnknownException() const { return rule->id == kUnknownExceptionRule && seen->exception; }

bool precedes(const Event& a, const Event& b) {
  // A NaN spreads to the other ranks in one step.
  if (a.rule == b.rule && a.rule->id == kNanLossRule) {
    const auto stepOfA = parseInteger(fieldOf(a.seen->fields, "step"));
    const auto stepOfB = parseInteger(fieldOf(b.seen->fields, "step"));
    if (stepOfA && stepOfB && stepOfA != stepOfB) return stepOfA < stepOfB;
  }
  if (a.log != b.log) {
    const auto timeOfA = a.time ? a.time : a.notBefore;
    const auto timeOfB = b.time ? b.time : b.notBefore;
    return timeOfA && timeOfB && *timeOfA < *timeOfB;
  }
  // Clocks of different nodes differ a little, and those of different libraries by whole zones.
  constexpr std::chrono::seconds kSkew(5);
  constexpr std::chrono::minutes kLongestBuffering(50);
  if (a.time && b.time) {
    const auto apart = std::chrono::abs(*a.time - *b.time);
    if (apart > kSkew && apart < kLongestBuffering) return *a.time < *b.time;
  }
  return a.seen->line < b.seen->line;
}

}  // namespace inquest
