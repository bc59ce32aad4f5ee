#pragma once

#include "execute/retry/retry_plan.h"
#include "model/incident.h"
#include "server/site.h"

// The incidents of runs that fail or wait.
namespace inquest {

/// After each judgement: opens the incident of a new failure or wait, or brings one up to a revised verdict.
void noteIncidentsOfRun(Site& site, const RunRecord& run);

/// As last judged; null if there is none.
Json storedReportOf(const Site& site, const std::string& run);

/// The plan of an incident of a failure or a wait, as things stand now. It fills in a Slurm job's partition. With no
/// steps and no refusal, nothing is left to do, and its summary says why.
RetryPlan planForRun(Site& site, Incident& incident, const Acting& acting);

/// The fault that explains a failure, if the server has found one.
std::optional<Incident> faultBehind(Site& site, const Incident& failure);

}  // namespace inquest
