#pragma once

#include "investigate/investigate.h"
#include "model/fleet.h"
#include "store/recording/recording.h"

// The attempts that can be had with no server, in the order of their runs and starts.
namespace inquest {

/// `path` may be "-", and the file compressed.
Result<std::vector<PastAttempt>> attemptsInFile(const std::string& path);
Result<std::vector<PastAttempt>> attemptsInAccounting(const Settings& settings, Instant since);
/// Of the runs that `inquest run` has recorded here.
Result<std::vector<PastAttempt>> attemptsRecordedHere(const Settings& settings, Instant since,
                                                      bool onlyFailures = false);

/// Says what the other runs that were recorded here make of this one's failure.
void addOwnPrecedents(Investigation& found, const Recording& recording, const Settings& settings);

}  // namespace inquest
