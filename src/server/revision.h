#pragma once

#include "investigate/investigate.h"
#include "server/site.h"

namespace inquest {

/// The revision that this report would be: the run's own if it says the same, else the next. Nothing if it knows less
/// of a run that has ended, as when the daemon's log or the series that gave the cause can no longer be read.
std::optional<int> revisionFor(const RunRecord& run, const Report& report);

/// Saves the bundle and the report, and brings the record up to them.
void saveRevision(Site& site, RunRecord& run, Investigation found, int revision);

/// When the run should be judged again if nothing stirs it, after `hasEnded` has been taken into the record.
std::optional<Instant> scheduleRun(const Site& site, RunRecord& run, bool hasEnded, Instant now);

/// With the revision and finality that the record has now.
Json verdictOfRecord(const RunRecord& run);

}  // namespace inquest
