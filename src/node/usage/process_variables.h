#pragma once

#include <sys/types.h>

#include <map>

#include "node/system_tree.h"

namespace inquest {

/// Those of `names` that the process was started with. Its owner chose them, so they prove nothing.
std::map<std::string, std::string> variablesOf(const SystemTree& tree, pid_t pid,
                                               std::initializer_list<std::string_view> names);

}  // namespace inquest
