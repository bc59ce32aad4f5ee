#include "execute/retry/resubmitter.h"

namespace inquest {

FoundResubmitter slurmResubmitter(const std::string&, const ResubmitOptions&, const Acting&) {
  return failure("not yet");
}
Lineage lineageOfSlurmJob(const std::string&, const Settings&) { return {}; }
StepOutcome takeSlurmJobStep(const Step&, Plan&, const Acting&, Pass) { return {}; }

}  // namespace inquest
