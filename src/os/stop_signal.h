#pragma once

#include <stop_token>
#include <string_view>

#include "base/result.h"
#include "base/time.h"
#include "os/descriptor.h"

namespace inquest {

/// From here on SIGTERM and SIGINT only make the descriptor readable. Call it before any thread starts.
Result<Descriptor> catchStopSignals();
/// True if the signal came within the time. `other` also ends the wait.
bool waitForStop(const Descriptor& stop, Duration patience, int other = -1);

/// One line on stderr, from any thread.
void say(std::string_view text);

/// False if it was asked to stop meanwhile.
bool pauseFor(Duration span, const std::stop_token& stop);

}  // namespace inquest
