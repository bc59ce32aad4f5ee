#pragma once

#include "model/incident.h"
#include "server/site.h"

// The failed runs whose evidence is still to be attached in Polyaxon. The queue is in the store.
namespace inquest {

/// Does nothing unless the run is Polyaxon's, and the policy for its failure is more than to observe.
void queueForPolyaxon(Site& site, const Incident& failure);

void attachQueuedToPolyaxon(Site& site);

}  // namespace inquest
