#pragma once

#include "record/launch.h"

namespace inquest {

/// The command, its parameters, image and runtime settings, without their secrets.
JsonObject factsOfLaunch(const Launch& launch);

/// Without the secrets, whether their names or their looks give them away.
JsonObject redactedParams(const Json& params);

/// The commit of the working directory or of the script, with "-dirty" if tracked files differ. Empty if there is none.
std::string findRevision(const Command& command, const Settings& settings);

}  // namespace inquest
