#pragma once

#include <cstddef>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace inquest {

Instant currentTime();
TimeZone localTimeZone();
/// "Europe/Paris", "UTC" or "+02:00".
Result<TimeZone> loadTimeZone(const std::string& name);

/// Empty if it is not set.
std::string_view environmentVariable(const char* name);

/// Without its domain.
std::string hostName();
/// Who runs this, also through sudo.
std::string loginName();
/// The path of this program.
std::string ownProgram();

/// The cores that this process may run on.
size_t usableCores();

/// For the threads that start from here on. Jobs raise the stack's limit to gigabytes, and each would reserve as much.
void useSmallStacks();

}  // namespace inquest
