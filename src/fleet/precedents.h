#pragma once

#include <span>

#include "model/fleet.h"

namespace inquest {

constexpr std::chrono::days kPrecedentsWindow(7);

/// What the failures of the week before say of this one. It may be among them.
Precedents precedentsOf(const PastAttempt& failure, std::span<const PastAttempt> past);

}  // namespace inquest
