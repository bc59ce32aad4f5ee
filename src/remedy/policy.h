#pragma once

#include "model/incident.h"

namespace inquest {

/// What the server may do about it, with automatic retry only where that is opted into.
PolicyMode modeFor(const Incident& incident, const PolicySettings& policy);

/// When the run may next be retried. Nothing for at once.
std::optional<Instant> endOfBackOff(const AttemptFacts& failed, int retries, const RetrySettings& settings);

}  // namespace inquest
