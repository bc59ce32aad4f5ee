#pragma once

#include "server/site.h"

namespace inquest {

/// Takes the jobs that the accounting has had since the last time into the store.
void recordSlurmJobs(Site& site);

/// What the server runs for each job: it becomes the job's owner for good, and writes the job's bundle to stdout.
Result<void> printBundleAsOwner(Settings settings, const std::string& job, uid_t owner);

}  // namespace inquest
