#pragma once

#include "investigate/investigate.h"
#include "model/fleet.h"
#include "slurm/jobs.h"
#include "store/recording/recording.h"

// From what is known of one run to its entries in the fleet's past.
namespace inquest {

/// Where and when it ran. Nothing unless it did, and has ended.
std::optional<PastAttempt> attemptOfReport(const std::string& run, const Json& report);
/// Those that ran and have ended, as the accounting alone tells them.
std::vector<PastAttempt> attemptsOfJob(const std::string& run, const JobAttempts& job);

/// How it ended, and what its evidence says of that.
void addVerdict(PastAttempt& attempt, const Json& report);
/// Its devices, their driver and their idleness. A report would name devices only for failures, and so make all look
/// bad.
void addRecording(PastAttempt& attempt, const Recording& recording);

/// By device: the share of the time in which it did nothing. Only those that the run held and that were measured.
std::map<std::string, double> idleSharesIn(const Recording& recording, Instant from, Instant to);

/// As advisories, and in the bundle, so that it gives the same report anywhere.
void addPrecedents(Investigation& found, const Precedents& precedents);

}  // namespace inquest
