#include "execute/capacity/capacity.h"

namespace inquest {

std::optional<Fault> provenFaultOf(const Report&, const Bundle&, const Acting&) { return {}; }
Plan planExclusion(const Fault&, const FixOptions&, const Acting&) { return {}; }
StepOutcome takeCapacityStep(const Step&, Plan&, const Acting&, Pass) { return {}; }

}  // namespace inquest
