#include "execute/retry/resubmitter.h"

namespace inquest {

StepOutcome takeWorkloadStep(const Step&, Plan&, const Acting&, Pass) { return {}; }

}  // namespace inquest
