#pragma once

#include <string>
#include <vector>

namespace inquest {

/// Gives the exit status. The program's name is not among the arguments.
/// As kubectl's plugin, the command `diagnose` may be left out.
int runCommandLine(std::vector<std::string> arguments, bool isPlugin);

}  // namespace inquest
