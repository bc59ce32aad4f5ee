#include "execute/retry/resubmitter.h"

namespace inquest {

FoundResubmitter polyaxonResubmitter(const std::string&, const ResubmitOptions&, const Acting&) {
  return failure("not yet");
}
std::string polyaxonTargetOf(const Json&) { return {}; }
Result<void> attachRecoveryToPolyaxon(const std::string&, const Recovery&, const Settings&) { return {}; }
StepOutcome takePolyaxonStep(const Step&, Plan&, const Acting&, Pass) { return {}; }

}  // namespace inquest
