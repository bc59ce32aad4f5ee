#include "server/remedies/faults.h"

namespace inquest {

void noteFault(Site&, const Fault&, const std::string&) {}
void noteFaultOfRun(Site&, const RunRecord&) {}
Plan planForCapacity(Site&, const Incident&, const Acting&) { return {}; }
void CapacityKeeper::tend() { site_.noteState("capacity", ""); }

}  // namespace inquest
