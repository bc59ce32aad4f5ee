#pragma once

#include <thread>

#include "store/outbox.h"

namespace inquest {

/// Sends what is in the outbox to the server, on a thread of its own, for as long as it takes.
std::jthread startCourier(const Settings& settings, Outbox outbox);

}  // namespace inquest
