#pragma once

#include "investigate/past/attempt_of_run.h"
#include "server/site.h"

// The server's record of how each attempt ended.
namespace inquest {

/// Adds those that the accounting has and the store has not.
void noteAttemptsOfJob(Site& site, const std::string& run, const JobAttempts& job);
/// After a judgement: adds what the verdict, the pods and the recording say.
void noteAttemptsOfRun(Site& site, const RunRecord& run, const Recording& recording);

/// What the failures before say of this one.
void addPrecedentsOf(Site& site, const RunRecord& run, Investigation& found);

}  // namespace inquest
